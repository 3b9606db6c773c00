/* Rough surfaces as tiny mirrors (Walter et al. 2007). The surface normal is +Z, and `m` is a
 * facet's normal. */
#pragma once

#include "bsdf/warp.h"
#include "scene/material.h"

typedef struct {
    Roughness kind;
    float alpha_u, alpha_v;
} Facets;

static inline Facets facets_of(Roughness kind, float alpha_u, float alpha_v) {
    return (Facets){kind, max_f(alpha_u, 1e-4f), max_f(alpha_v, 1e-4f)};
}

/* D: facet area per unit of surface and of solid angle. */
static inline float facet_density(const Facets *facets, Vec3 m) {
    const float slope2 = square(m[X] / facets->alpha_u) + square(m[Y] / facets->alpha_v);
    const float z2 = square(m[Z]), area = PI * facets->alpha_u * facets->alpha_v;
    if (facets->kind == ROUGHNESS_GGX)
        return 1 / (area * square(slope2 + z2));
    return slope2 < 60 * z2 ? expf(-slope2 / z2) / (area * z2 * z2) : 0;
}

/* G1: the share of the facets that face `w` which no others hide from it. */
static inline float facet_visibility(const Facets *facets, Vec3 w) {
    const float spread2 = square(facets->alpha_u * w[X]) + square(facets->alpha_v * w[Y]);
    const float z = fabsf(w[Z]);
    if (facets->kind == ROUGHNESS_GGX)
        return 2 * z / (z + sqrtf(z * z + spread2));
    if (z * z >= square(1.6f) * spread2)
        return 1;
    const float a = z / sqrtf(spread2);
    return (3.535f * a + 2.181f * a * a) / (1 + 2.276f * a + 2.577f * a * a);
}

/* GGX gives the normals that `w` sees (Dupuy and Benyoub 2023), and Beckmann any, by D cos. */
static inline Vec3 facet_sample(const Facets *facets, Vec3 w, Vec2 u) {
    const Vec3 stretch = {facets->alpha_u, facets->alpha_v, 1};
    if (facets->kind == ROUGHNESS_BECKMANN)
        return normalize(stretch * spherical(sqrtf(-logf(1 - u.x)), 1, u.y));
    const Vec3 view = normalize(w * stretch);
    return normalize(stretch * (view + cone_direction(1 + view[Z], u)));
}

/* The density of facet_sample(), over D. */
static inline float facet_sample_ratio(const Facets *facets, Vec3 w, Vec3 m) {
    return facets->kind == ROUGHNESS_BECKMANN ? m[Z]
                                              : facet_visibility(facets, w) * dot(w, m) / w[Z];
}
