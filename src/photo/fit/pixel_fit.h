/* The fit of one pixel in each lane, for those who need its weights and slopes. */
#pragma once

#include "photo/fit/lobes.h"

/* The unknowns of a step. */
enum { TILT_S, TILT_T, LOG_ALPHA_SQUARED, DIFFUSE, SPECULAR, UNKNOWNS };

/* One photograph's grey, over the pixel's mean. */
typedef struct {
    Incidence light;
    Float value, weight;
    Lobes lobes;
} Sample;

typedef struct {
    Sample *first, *end;
    const Shading *shading;
} Samples;

#define FOR_SAMPLES(s, samples) for (Sample * (s) = (samples).first; (s) < (samples).end; (s)++)

typedef struct {
    Float diffuse, specular;
} Strengths;

typedef struct {
    Vector normal;
    Float alpha_squared;
    Strengths k;
} GreyFit;

INLINE Float modelled(const Lobes *lobes, Strengths k) {
    return k.diffuse * lobes->diffuse + k.specular * lobes->specular;
}

/* How a sample's modelled value changes with each unknown. `basis` is round the normal. */
INLINE void find_slopes(const Shading *shading, const Sample *s, const GreyFit *fit,
                        const Basis *basis, Float row[UNKNOWNS]) {
    const Lobes *lobes = &s->lobes;
    const Float specular = (shading->gloss.has_short_tails ? 4.f : 1.f) * fit->k.specular *
                           lobes->specular,
                slope = lobes->falloff * lobes->cos_half;
    const Vector gradient =
        v_add_scaled(v_scale(s->light.direction, only(lobes->diffuse > 0, fit->k.diffuse)),
                     s->light.half, 4 * specular * slope * (1 - fit->alpha_squared));
    row[TILT_S] = v_dot(gradient, basis->s), row[TILT_T] = v_dot(gradient, basis->t);
    row[LOG_ALPHA_SQUARED] = 2 * specular * (1 - slope * lobes->cos_half * fit->alpha_squared);
    row[DIFFUSE] = lobes->diffuse, row[SPECULAR] = lobes->specular;
}

/* Fits the pixels from `first` on. Call it for each group of lanes in turn, from 0, with the same
 * samples. It leaves their values, weights and lobes as they are at the solution. */
#define fit_pixels PER_ISA(fit_pixels)
GreyFit fit_pixels(Samples samples, const Plane *photographs, size_t first, Reflectance *fit);
