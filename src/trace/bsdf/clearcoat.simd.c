/* clearcoat: glTF's varnish alone, for the top of a layered bsdf. It is GGX, with an index of 1.5.
 *     weight      texture, 1
 *     roughness   texture, 0; alpha is its square */
#include "trace/bsdf/microfacet.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    material->textures[LAYER_WEIGHT] = get_scalar_texture(loader, plugin, "weight", 1);
    material->textures[LAYER_ROUGHNESS] = get_scalar_texture(loader, plugin, "roughness", 0);
}

static bool is_sound(const Material *material) { return has_parts(material, 2, 0); }

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_CONTINUOUS | BSDF_PEAKED;
}

INLINE Microfacets microfacets(const Bsdf *bsdf) {
    const Float alpha = at_least(sqr(as_share(bsdf->values[LAYER_ROUGHNESS])), 0.001f);
    return (Microfacets){alpha, alpha, GGX};
}

INLINE Float reflectance(const Bsdf *bsdf, Float cosine) {
    return as_share(bsdf->values[LAYER_WEIGHT]) *
           (DIELECTRIC_F0 + (1 - DIELECTRIC_F0) * schlick_weight(cosine));
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Microfacets facets = microfacets(bsdf);
    const Glossy glossy = microfacet_reflection(&facets, *wo, *wi);
    return reflection_value(v_fill(glossy.f * reflectance(bsdf, glossy.cos_facet)), glossy.pdf, wo,
                            wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)mode;
    const Microfacets facets = microfacets(bsdf);
    return reflection_sample(wo, reflect(*wo, microfacet_sample(&facets, *wo, *u)), NO_LANES,
                             V_ZERO);
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Mask front = wo->z > 0;
    return (BsdfSummary){v_fill(only(front, reflectance(bsdf, splat(0.5f)))), ALL_LANES,
                         microfacets(bsdf).alpha_u, only(front, reflectance(bsdf, wo->z))};
}

const BsdfModel PER_ISA(CLEARCOAT_BSDF) = {
    {"clearcoat"},       read, flags, .eval = eval, .sample = sample, .summary = summary,
    .is_sound = is_sound};
