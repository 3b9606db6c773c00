/* Rough surfaces as tiny mirrors (Walter et al. 2007). The surface normal is +Z, and `m` is a
 * microfacet's normal. */
#pragma once

#include "bsdf/warp.h"
#include "scene/xml_properties.h"

typedef enum { SMOOTH, BECKMANN, GGX } MicrofacetKind;

static inline MicrofacetKind read_distribution(Loader *loader, const Element *plugin) {
    get_boolean(loader, plugin, "sample_visible", true); /* It changes only Mitsuba's noise. */
    return get_choice(loader, plugin, "distribution", CHOICES("beckmann", "ggx")) ? GGX : BECKMANN;
}

typedef struct {
    Float alpha_u, alpha_v;
    MicrofacetKind kind;
} Microfacets;

INLINE Microfacets microfacets_of(float kind, Float alpha_u, Float alpha_v) {
    return (Microfacets){at_least(alpha_u, 1e-4f), at_least(alpha_v, 1e-4f), (MicrofacetKind)kind};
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
