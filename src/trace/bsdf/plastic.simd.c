/* plastic, roughplastic: a diffuse body under a clear coat, black from behind.
 *     diffuse_reflectance    texture, 0.5
 *     specular_reflectance   texture, 1
 *     int_ior, ext_ior       numbers or names, polypropylene and air
 *     nonlinear              false; the colour deepens with each bounce under the coat
 * and if rough:
 *     distribution           beckmann or ggx
 *     alpha                  0.1 */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/coat.h"
#include "trace/bsdf/ior.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    float *numbers = material->numbers;
    numbers[PLASTIC_IOR] = get_relative_ior(loader, plugin, "polypropylene");
    material->textures[PLASTIC_DIFFUSE] =
        get_reflectance(loader, plugin, "diffuse_reflectance", 0.5f);
    material->textures[PLASTIC_SPECULAR] =
        get_reflectance(loader, plugin, "specular_reflectance", 1);
    numbers[PLASTIC_NONLINEAR] = get_boolean(loader, plugin, "nonlinear", false);
    if (!has_type(plugin, "roughplastic"))
        return;
    numbers[PLASTIC_DISTRIBUTION] = read_distribution(loader, plugin);
    numbers[PLASTIC_ALPHA] = (float)get_bounded(loader, plugin, "alpha", 0.1, 0, 10);
}

static bool is_sound(const Material *material) {
    const float *numbers = material->numbers;
    return has_parts(material, PLASTIC_SPECULAR + 1, 0) &&
           is_choice(numbers[PLASTIC_DISTRIBUTION], SMOOTH, GGX) &&
           is_within(numbers[PLASTIC_ALPHA], 0, 10) && is_relative_ior(numbers[PLASTIC_IOR]) &&
           is_choice(numbers[PLASTIC_NONLINEAR], 0, 1) &&
           is_choice(numbers[PLASTIC_LOSSLESS], 0, 1);
}

static unsigned flags(const Material *material) {
    return BSDF_CONTINUOUS | BSDF_PEAKED |
           (material->numbers[PLASTIC_DISTRIBUTION] == SMOOTH ? BSDF_MIRRORS : 0);
}

INLINE Microfacets microfacets(const Material *material) {
    const Float alpha = splat(material->numbers[PLASTIC_ALPHA]);
    return microfacets_of(material->numbers[PLASTIC_DISTRIBUTION], alpha, alpha);
}

static CoatKind coat(const Material *material) {
    const float *numbers = material->numbers;
    return (CoatKind){(int)numbers[PLASTIC_DISTRIBUTION], numbers[PLASTIC_ALPHA],
                      numbers[PLASTIC_IOR], numbers[PLASTIC_LOSSLESS] != 0};
}

/* The body's colour gains the bounces under the coat. */
static void prepare(Bsdf *bsdf, const Surface *surface, const Basis *frame) {
    (void)surface, (void)frame;
    const float *numbers = bsdf->material->numbers;
    const float internal = ((const Coat *)bsdf->material->table)->internal_reflectance;
    const float eta2 = square(numbers[PLASTIC_IOR]);
    Spectrum *body = &bsdf->values[PLASTIC_DIFFUSE];
    const Spectrum each = numbers[PLASTIC_NONLINEAR] != 0 ? *body : v_splat(WHITE);
    *body = (Spectrum){divide_or_zero(body->x, (1 - internal * each.x) * eta2),
                       divide_or_zero(body->y, (1 - internal * each.y) * eta2),
                       divide_or_zero(body->z, (1 - internal * each.z) * eta2)};
}

INLINE Float transmittance(const Material *material, Float cosine) {
    return coat_transmittance((const Coat *)material->table,
                              (MicrofacetKind)material->numbers[PLASTIC_DISTRIBUTION],
                              material->numbers[PLASTIC_IOR], cosine);
}

/* The chance of sampling the coat, when it lets `t` through to the body. */
INLINE Float coat_chance(const Bsdf *bsdf, Float t) {
    const Float coat = (1 - t) * v_sum(bsdf->values[PLASTIC_SPECULAR]),
                body = t * v_sum(bsdf->values[PLASTIC_DIFFUSE]);
    return only(coat > 0, coat / (coat + at_least(body, 0)));
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Material *material = bsdf->material;
    const Microfacets facets = microfacets(material);
    const Float t = transmittance(material, wo->z), chance = coat_chance(bsdf, t);
    Spectrum f =
        v_scale(bsdf->values[PLASTIC_DIFFUSE], t * transmittance(material, wi->z) * (1 / PI));
    Float pdf = (1 - chance) * wi->z * (1 / PI);
    if (facets.kind != SMOOTH) {
        const Glossy glossy = microfacet_reflection(&facets, *wo, *wi);
        const Fresnel F = fresnel_dielectric(glossy.cos_facet, material->numbers[PLASTIC_IOR]);
        f = v_add_scaled(f, bsdf->values[PLASTIC_SPECULAR], glossy.f * F.reflectance);
        pdf += chance * glossy.pdf;
    }
    return reflection_value(f, pdf, wo, wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    (void)mode;
    const Microfacets facets = microfacets(bsdf->material);
    const Float t = transmittance(bsdf->material, wo->z), chance = coat_chance(bsdf, t);
    Point2 u = *numbers;
    const Mask off_coat = choose(chance, &u.x);
    const bool smooth = facets.kind == SMOOTH;
    const Vector reflected =
        smooth ? mirror(*wo) : reflect(*wo, microfacet_sample(&facets, *wo, u));
    return reflection_sample(wo, v_where(off_coat, reflected, cosine_direction(u)),
                             smooth ? off_coat : NO_LANES,
                             v_scale(bsdf->values[PLASTIC_SPECULAR], (1 - t) / chance));
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Float t = transmittance(bsdf->material, splat(0.5f));
    const Spectrum albedo = v_add_scaled(v_scale(bsdf->values[PLASTIC_DIFFUSE], t * t),
                                         bsdf->values[PLASTIC_SPECULAR], 1 - t);
    return (BsdfSummary){v_only(wo->z > 0, albedo), ALL_LANES,
                         least_alpha(microfacets(bsdf->material))};
}

static void keep_lobes(Bsdf *bsdf, bool diffuse) {
    bsdf->values[diffuse ? PLASTIC_SPECULAR : PLASTIC_DIFFUSE] = V_ZERO;
}

const BsdfModel PER_ISA(PLASTIC_BSDF) = {{"plastic", "roughplastic"},
                                         read,
                                         flags,
                                         coat,
                                         prepare,
                                         eval,
                                         sample,
                                         summary,
                                         .is_sound = is_sound,
                                         .keep_lobes = keep_lobes,
                                         .reflectances = 2};
