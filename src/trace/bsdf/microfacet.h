/* Rough surfaces as tiny mirrors (Walter et al. 2007). The surface normal is +Z, and `m` is a
 * microfacet's normal. */
#pragma once

#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/fresnel.h"
#include "trace/bsdf/warp.h"

/* Stored scenes hold these values, so they never change. */
typedef enum { SMOOTH = 0, BECKMANN = 1, GGX = 2 } MicrofacetKind;

static inline MicrofacetKind read_distribution(Loader *loader, const Element *plugin) {
    get_boolean(loader, plugin, "sample_visible", true); /* It changes only Mitsuba's noise. */
    return get_choice(loader, plugin, "distribution", CHOICES("beckmann", "ggx")) ? GGX : BECKMANN;
}

/* Reads the distribution, and `alphas`: that along u, and that along v if it is given apart. */
static inline MicrofacetKind read_roughness(Loader *loader, const Element *plugin,
                                            const Texture *alphas[2]) {
    const int given =
        !!find_property(loader, plugin, "alpha_u") + !!find_property(loader, plugin, "alpha_v");
    if (given == 1 || (given == 2 && find_property(loader, plugin, "alpha")))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "give either \"alpha\", or both \"alpha_u\" and \"alpha_v\"");
    alphas[0] = get_scalar_texture(loader, plugin, given ? "alpha_u" : "alpha", 0.1f);
    if (given)
        alphas[1] = get_scalar_texture(loader, plugin, "alpha_v", 0);
    return read_distribution(loader, plugin);
}

typedef struct {
    Float alpha_u, alpha_v;
    MicrofacetKind kind;
} Microfacets;

INLINE Microfacets microfacets_of(float kind, Float alpha_u, Float alpha_v) {
    return (Microfacets){at_least(alpha_u, 1e-4f), at_least(alpha_v, 1e-4f), (MicrofacetKind)kind};
}

INLINE Float least_alpha(Microfacets facets) {
    return facets.kind == SMOOTH ? ZERO : lanes_min(facets.alpha_u, facets.alpha_v);
}

/* From the alphas that read_roughness() put at this place among the textures. */
INLINE Microfacets textured_microfacets(const Bsdf *bsdf, float kind, size_t alphas) {
    const bool anisotropic = bsdf->material->textures[alphas + 1] != NULL;
    return microfacets_of(kind, v_luminance(bsdf->values[alphas]),
                          v_luminance(bsdf->values[alphas + anisotropic]));
}

/* D: microfacet area per unit of surface and of solid angle. */
INLINE Float microfacet_d(const Microfacets *facets, Vector m) {
    const Float product = facets->alpha_u * facets->alpha_v, area = PI * product, z2 = sqr(m.z);
    const Float slope2 = (sqr(m.x * facets->alpha_v) + sqr(m.y * facets->alpha_u)) / sqr(product);
    if (facets->kind == GGX)
        return 1 / (area * sqr(slope2 + z2));
    return only(slope2 < 60 * z2, lanes_exp(-slope2 / z2) / (area * z2 * z2));
}

/* G1: the share of the microfacets that face `w` which no others hide from it. */
INLINE Float smith_g1(const Microfacets *facets, Vector w) {
    const Float spread2 = sqr(facets->alpha_u * w.x) + sqr(facets->alpha_v * w.y);
    const Float z = lanes_abs(w.z);
    if (facets->kind == GGX)
        return 2 * z / (z + lanes_sqrt(z * z + spread2));
    const Float a = z / lanes_sqrt(spread2);
    return where(a < 1.6f, (3.535f * a + 2.181f * a * a) / (1 + 2.276f * a + 2.577f * a * a),
                 splat(1));
}

/* GGX gives the normals that `w` sees (Dupuy and Benyoub 2023), and Beckmann any, by D cos. */
INLINE Vector microfacet_sample(const Microfacets *facets, Vector w, Point2 u) {
    const Vector stretch = {facets->alpha_u, facets->alpha_v, splat(1)};
    if (facets->kind == BECKMANN)
        return v_normalize(
            v_mul(stretch, spherical(sqrt_or_zero(-lanes_log(1 - u.x)), splat(1), u.y)));
    const Vector view = v_normalize(v_mul(w, stretch));
    return v_normalize(v_mul(stretch, v_add(view, cone_direction(1 + view.z, u))));
}

/* The density of microfacet_sample(), over D. */
INLINE Float microfacet_pdf_over_d(const Microfacets *facets, Vector w, Vector m) {
    return facets->kind == BECKMANN ? m.z : smith_g1(facets, w) * v_dot(w, m) / w.z;
}

typedef struct {
    Float f;         /* D G / (4 cos cos): the BRDF apart from Fresnel's factor. */
    Float pdf;       /* Of reflecting wo about a sampled normal. */
    Float cos_facet; /* Between wo and the half vector. */
} Glossy;

INLINE Glossy microfacet_reflection(const Microfacets *facets, Vector wo, Vector wi) {
    const Vector m = v_normalize(v_add(wo, wi));
    const Float D = microfacet_d(facets, m), cosine = v_dot(wo, m);
    const Float G_wo = smith_g1(facets, wo), quarter = D / (4 * wo.z);
    return (Glossy){quarter * G_wo * smith_g1(facets, wi) / wi.z,
                    facets->kind == GGX ? quarter * G_wo : D * m.z / (4 * cosine), cosine};
}

/* A pair of directions at a rough boundary between two dielectrics, on either side of it. */
typedef struct {
    Vector m;
    Mask reflects;
    Fresnel fresnel; /* At m. */
    Float value;     /* As BsdfValue's, without F or 1 - F. */
    Float pdf;       /* Of boundary_sample(), without the chance to reflect or to refract. */
} Boundary;

/* `w`, or its opposite if `wo` is below the surface. */
INLINE Vector as_from_above(Vector w, Vector wo) { return v_where(wo.z < 0, v_negate(w), w); }

INLINE Boundary boundary_eval(const Microfacets *facets, float ior, Vector wo, Vector wi,
                              TransportMode mode) {
    const Mask reflects = wo.z * wi.z > 0;
    const Float eta = where(reflects, splat(1), where(wo.z > 0, splat(ior), splat(1 / ior)));
    const Vector half = v_normalize(v_add_scaled(wo, wi, eta)), m = as_from_above(half, half);
    const Float cos_o = v_dot(wo, m), cos_i = v_dot(wi, m), D = microfacet_d(facets, m);
    const Mask facing = (cos_o * wo.z > 1e-12f) & (cos_i * wi.z > 1e-12f);
    const Float dm_dwi = sqr(eta) * lanes_abs(cos_i) / sqr(cos_o + eta * cos_i);

    /* Radiance crowds into a denser medium. */
    const Float scale = mode == RADIANCE ? sqr(eta) * wo.z : wi.z;
    const Float G = smith_g1(facets, wo) * smith_g1(facets, wi);
    return (Boundary){
        m, reflects, fresnel_dielectric(only(facing, cos_o), ior),
        only(facing, D * G * dm_dwi * lanes_abs(cos_o / scale)),
        only(facing, D * microfacet_pdf_over_d(facets, as_from_above(wo, wo), m) * dm_dwi)};
}

/* `m` is a sampled normal, and `fresnel` is for wo at it. */
INLINE BsdfSample boundary_sample(Vector wo, Vector m, Fresnel fresnel, Mask reflects) {
    const Vector wi = v_where(reflects, reflect(wo, m), refract(wo, m, fresnel));
    return (BsdfSample){wi, (v_dot(wo, m) * wo.z > 0) & (reflects == (wo.z * wi.z > 0)), NO_LANES,
                        V_ZERO, where(reflects, splat(1), fresnel.eta)};
}
