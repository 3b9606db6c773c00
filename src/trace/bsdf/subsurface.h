/* What a random walk needs of the subsurface material. Its model in the table is the coat alone. */
#pragma once

#include "trace/bsdf/coat.h"

/* Stored scenes hold these values, so they never change. */
enum { SUBSURFACE_REFLECTANCE = 0 };
enum {
    SUBSURFACE_ALPHA = 0,
    SUBSURFACE_IOR = 1,
    SUBSURFACE_RADIUS = 2
}; /* The radius is three numbers. */

/* The node under any normal map, of a material with BSDF_WALKS. */
INLINE const Bsdf *subsurface_node(const Bsdf *bsdf) {
    return bsdf->material->model == BSDF_SUBSURFACE ? bsdf : bsdf->nested[0];
}

/* The share of light at this cosine that the coat lets in, or out. */
INLINE Float subsurface_transmittance(const Material *material, Float cosine) {
    return only(cosine > 1e-7f, coat_transmittance((const Coat *)material->table, GGX, 0, cosine));
}

/* The albedo of one isotropic scattering, for a half-space that shows this reflectance. It inverts
 * van de Hulst's R = (1 - s) (1 - 0.139 s) / (1 + 1.17 s), where s^2 is 1 - albedo. */
INLINE Float single_scattering_albedo(Float reflectance) {
    const Float R = lanes_clamp(reflectance, 0, 1), b = 1.139f + 1.17f * R;
    return 1 - sqr(2 * (1 - R) / (b + lanes_sqrt(b * b - 4 * 0.139f * (1 - R))));
}

/* The BSDF where a walk ends: diffuse light, out through the coat. Its wo is +Z. */
#define subsurface_exit_at PER_ISA(subsurface_exit_at)
void subsurface_exit_at(const Material *material, Bsdf *node);
