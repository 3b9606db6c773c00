/* The two lobes of reflectance.h, with one pixel in each lane. */
#pragma once

#include "base/math/lanes_math.h"
#include "photo/fit/reflectance.h"

INLINE Vector load_pixels(const Plane plane, size_t first) {
    return (Vector){load_floats(plane + first), load_floats(plane + TILE_PIXELS + first),
                    load_floats(plane + 2 * (size_t)TILE_PIXELS + first)};
}

INLINE void store_pixels(Plane plane, size_t first, Vector v) {
    store_floats(plane + first, v.x);
    store_floats(plane + TILE_PIXELS + first, v.y);
    store_floats(plane + 2 * (size_t)TILE_PIXELS + first, v.z);
}

typedef struct {
    Vec3 direction, half;
} Incidence;

INLINE Incidence incidence(const Photographed *stage, Vec3 direction) {
    const Vec3 sum = direction + towards_camera(stage);
    return (Incidence){direction, sum / max_f(length(sum), 1e-6f)};
}

/* Each peaks at about 1. */
typedef struct {
    Float diffuse, specular;
    Float cos_half, falloff; /* The specular one is (alpha^2 falloff)^2, less its shadowing. */
} Lobes;

/* A highlight fades below about this cosine. Less keeps it at raking angles, with a harder edge. */
static const float GRAZING = 0.05f;

INLINE Lobes lobes_at(Vector normal, Float alpha_squared, const Incidence *light) {
    const Float cosine = at_least(v_dot(normal, v_splat(light->direction)), 0);
    const Float cos_half = lanes_clamp(v_dot(normal, v_splat(light->half)), 0, 1);
    const Float falloff = 1 / (sqr(cos_half) * (alpha_squared - 1) + 1);
    return (Lobes){cosine, sqr(alpha_squared * falloff) * cosine / (cosine + GRAZING), cos_half,
                   falloff};
}
