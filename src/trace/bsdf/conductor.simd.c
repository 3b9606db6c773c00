/* conductor, roughconductor: a metal, black from behind.
 *     material                a name, "none", which is a perfect mirror
 *     eta, k                  textures, in place of that
 *     specular_reflectance    texture, 1
 * and if rough:
 *     distribution            beckmann or ggx
 *     alpha                   texture, 0.1; or alpha_u and alpha_v */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/fresnel.h"
#include "trace/bsdf/ior.h"
#include "trace/bsdf/microfacet.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    const char *name = get_string(loader, plugin, "material", "none");
    const Conductor *metal = find_conductor(name), *perfect = find_conductor("none");
    if (!metal)
        reject(loader, find_property(loader, plugin, "material"), LUMAT_ERROR_FORMAT,
               "no conductor is named \"%s\"", name);
    else if (metal != perfect && find_property(loader, plugin, "eta"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "give either \"material\", or \"eta\" and \"k\"");
    metal = metal ? metal : perfect;
    const Texture **textures = material->textures;
    textures[CONDUCTOR_SPECULAR] = get_reflectance(loader, plugin, "specular_reflectance", 1);
    textures[CONDUCTOR_ETA] = get_texture(loader, plugin, "eta", load3(metal->eta));
    textures[CONDUCTOR_K] = get_texture(loader, plugin, "k", load3(metal->k));
    if (has_type(plugin, "roughconductor"))
        material->numbers[CONDUCTOR_DISTRIBUTION] =
            read_roughness(loader, plugin, textures + CONDUCTOR_ALPHA_U);
}

static bool is_sound(const Material *material) {
    const float kind = material->numbers[CONDUCTOR_DISTRIBUTION];
    if (kind == SMOOTH)
        return has_parts(material, CONDUCTOR_K + 1, 0);
    return is_choice(kind, BECKMANN, GGX) && (has_parts(material, CONDUCTOR_ALPHA_U + 1, 0) ||
                                              has_parts(material, CONDUCTOR_ALPHA_V + 1, 0));
}

static bool is_rough(const Material *material) {
    return material->numbers[CONDUCTOR_DISTRIBUTION] != SMOOTH;
}

static unsigned flags(const Material *material) {
    return BSDF_PEAKED | (is_rough(material) ? BSDF_CONTINUOUS : BSDF_MIRRORS) |
           (material->textures[CONDUCTOR_ALPHA_V] ? BSDF_NEEDS_TANGENTS : 0);
}

INLINE Microfacets microfacets(const Bsdf *bsdf) {
    return textured_microfacets(bsdf, bsdf->material->numbers[CONDUCTOR_DISTRIBUTION],
                                CONDUCTOR_ALPHA_U);
}

INLINE Spectrum reflectance(const Bsdf *bsdf, Float cosine) {
    return v_mul(bsdf->values[CONDUCTOR_SPECULAR],
                 fresnel_conductor(cosine, bsdf->values[CONDUCTOR_ETA], bsdf->values[CONDUCTOR_K]));
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    if (!is_rough(bsdf->material))
        return NO_SCATTERING;
    const Microfacets facets = microfacets(bsdf);
    const Glossy glossy = microfacet_reflection(&facets, *wo, *wi);
    return reflection_value(v_scale(reflectance(bsdf, glossy.cos_facet), glossy.f), glossy.pdf, wo,
                            wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)mode;
    if (!is_rough(bsdf->material))
        return reflection_sample(wo, mirror(*wo), ALL_LANES, reflectance(bsdf, wo->z));
    const Microfacets facets = microfacets(bsdf);
    return reflection_sample(wo, reflect(*wo, microfacet_sample(&facets, *wo, *u)), NO_LANES,
                             V_ZERO);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Spectrum albedo = v_only(wo->z > 0, reflectance(bsdf, splat(0.7f)));
    if (!is_rough(bsdf->material))
        return (BsdfSummary){albedo, NO_LANES, ZERO};
    return (BsdfSummary){albedo, ALL_LANES, least_alpha(microfacets(bsdf))};
}

const BsdfModel PER_ISA(CONDUCTOR_BSDF) = {{"conductor", "roughconductor"},
                                           read,
                                           flags,
                                           .eval = eval,
                                           .sample = sample,
                                           .summary = summary,
                                           .is_sound = is_sound,
                                           .reflectances = 1};
