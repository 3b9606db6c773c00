/* pplastic: Baek et al.'s plastic of 2018, without polarisation. Light enters its diffuse body and
 * leaves it once. It is black from behind.
 *     diffuse_reflectance    texture, 0.5
 *     specular_reflectance   texture, 1
 *     int_ior, ext_ior       numbers or names, polypropylene and air
 *     distribution           beckmann or ggx
 *     alpha                  0.1; or alpha_u and alpha_v */
#include "trace/bsdf/ior.h"
#include "trace/bsdf/microfacet.h"

/* Stored scenes hold these values, so they never change. */
enum { DIFFUSE = 0, SPECULAR = 1, ALPHAS = 2 };
enum { DISTRIBUTION = 0, IOR = 1 };

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->textures[DIFFUSE] = get_reflectance(loader, plugin, "diffuse_reflectance", 0.5f);
    material->textures[SPECULAR] = get_reflectance(loader, plugin, "specular_reflectance", 1);
    material->numbers[DISTRIBUTION] = read_roughness(loader, plugin, material->textures + ALPHAS);
    material->numbers[IOR] = get_relative_ior(loader, plugin, "polypropylene");
}

static bool is_sound(const Material *material) {
    return (has_parts(material, ALPHAS + 1, 0) || has_parts(material, ALPHAS + 2, 0)) &&
           is_choice(material->numbers[DISTRIBUTION], BECKMANN, GGX) &&
           is_relative_ior(material->numbers[IOR]);
}

static unsigned flags(const Material *material) {
    return BSDF_CONTINUOUS | BSDF_PEAKED |
           (material->textures[ALPHAS + 1] ? BSDF_NEEDS_TANGENTS : 0);
}

INLINE Microfacets microfacets(const Bsdf *bsdf) {
    return textured_microfacets(bsdf, bsdf->material->numbers[DISTRIBUTION], ALPHAS);
}

INLINE Float reflectance(const Bsdf *bsdf, Float cosine) {
    return fresnel_dielectric(cosine, bsdf->material->numbers[IOR]).reflectance;
}

INLINE Float coat_chance(const Bsdf *bsdf, const Vector *wo) {
    const Float F = reflectance(bsdf, lanes_abs(wo->z)),
                coat = at_least(F, 0.1f) * v_sum(bsdf->values[SPECULAR]);
    return only(coat > 0, coat / (coat + at_least((1 - F) * v_sum(bsdf->values[DIFFUSE]), 0)));
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Microfacets facets = microfacets(bsdf);
    const Glossy glossy = microfacet_reflection(&facets, *wo, *wi);
    const Float through = (1 - reflectance(bsdf, wo->z)) * (1 - reflectance(bsdf, wi->z)),
                chance = coat_chance(bsdf, wo);
    const Spectrum f =
        v_add_scaled(v_scale(bsdf->values[DIFFUSE], through * (1 / PI)), bsdf->values[SPECULAR],
                     glossy.f * reflectance(bsdf, glossy.cos_facet));
    return reflection_value(f, chance * glossy.pdf + (1 - chance) * wi->z * (1 / PI), wo, wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    (void)mode;
    const Microfacets facets = microfacets(bsdf);
    Point2 u = *numbers;
    const Mask off_coat = choose(coat_chance(bsdf, wo), &u.x);
    return reflection_sample(
        wo,
        v_where(off_coat, reflect(*wo, microfacet_sample(&facets, *wo, u)), cosine_direction(u)),
        NO_LANES, V_ZERO);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Float F = reflectance(bsdf, splat(0.5f));
    const Spectrum albedo =
        v_add_scaled(v_scale(bsdf->values[DIFFUSE], sqr(1 - F)), bsdf->values[SPECULAR], F);
    return (BsdfSummary){v_only(wo->z > 0, albedo), ALL_LANES, least_alpha(microfacets(bsdf))};
}

static void keep_lobes(Bsdf *bsdf, bool diffuse) {
    bsdf->values[diffuse ? SPECULAR : DIFFUSE] = V_ZERO;
}

const BsdfModel PER_ISA(PPLASTIC_BSDF) = {{"pplastic"},
                                          read,
                                          flags,
                                          .eval = eval,
                                          .sample = sample,
                                          .summary = summary,
                                          .is_sound = is_sound,
                                          .keep_lobes = keep_lobes,
                                          .reflectances = 2};
