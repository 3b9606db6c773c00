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
    Vector direction, half;
} Incidence;

INLINE Incidence incidence(const Shading *shading, Vector direction) {
    const Vector sum = v_add(direction, v_splat(shading->view));
    return (Incidence){direction, v_scale(sum, 1 / at_least(v_length(sum), 1e-6f))};
}

INLINE Vector lamp_direction(const Shading *shading, size_t lamp) {
    return v_splat(load3(shading->directions + 3 * lamp));
}

/* Of one of the lamps, at the pixels from `first` on. */
INLINE Incidence incidence_at(const Shading *shading, size_t lamp, size_t first) {
    const Vector l = lamp_direction(shading, lamp);
    return incidence(
        shading, shading->places ? v_normalize(v_sub(l, load_pixels(shading->places, first))) : l);
}

/* Each peaks at about 1. */
typedef struct {
    Float diffuse, specular;
    Float cos_half, falloff; /* The specular one is (alpha^2 falloff)^2, less its shadowing. */
} Lobes;

/* A highlight fades below about this cosine. Less keeps it at raking angles, with a harder edge. */
static const float GRAZING = 0.05f;

/* How a varnish's reflectance grows toward grazing light, from 0 to 1. */
INLINE Float grazing(Float cosine) { return sqr(1 - cosine) * (1 - cosine); }

INLINE Lobes lobes_at(const Shading *shading, Vector normal, Float alpha_squared,
                      const Incidence *light) {
    const Float cosine = at_least(v_dot(normal, light->direction), 0);
    const Float diffuse =
        shading->fresnel > 0 ? cosine * (1 - shading->fresnel * grazing(cosine)) : cosine;
    if (shading->gloss.alpha == 0)
        return (Lobes){diffuse};
    const Float cos_half = lanes_clamp(v_dot(normal, light->half), 0, 1);
    const Float falloff = 1 / (sqr(cos_half) * (alpha_squared - 1) + 1);
    const Float ggx = sqr(alpha_squared * falloff);
    return (Lobes){diffuse,
                   (shading->gloss.has_short_tails ? sqr(sqr(ggx)) : ggx) * cosine /
                       (cosine + GRAZING),
                   cos_half, falloff};
}

/* What a fit gives for the pixels from `first` on. */
INLINE Spectrum shade_pixels(const Shading *shading, const Reflectance *fit, size_t first,
                             const Incidence *light) {
    const Lobes lobes = lobes_at(shading, load_pixels(fit->normal, first),
                                 load_floats(fit->alpha_squared + first), light);
    return v_add_scaled(v_scale(load_pixels(fit->diffuse, first), lobes.diffuse),
                        load_pixels(fit->specular, first), lobes.specular);
}
