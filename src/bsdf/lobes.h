/* The material models at one point, around the normal +Z. All of them are reciprocal.
 * A path arrives along -from and leaves along `to`, whichever way the light flows. */
#pragma once

#include "bsdf/coat.h"

typedef struct {
    Rgb diffuse; /* For a plastic: its body's, with the bounces under the coat. */
    Rgb specular, transmittance, eta, k;
    Model model;
    Facets facets;
    float ior;
    const Coat *coat;
} Lobes;

/* `coat` is a plastic's. */
void lobes_at(const Finish *finish, const Coat *coat, const TexturePoint *at, Lobes *lobes);

/* Mirror and glass scatter in single directions, so nothing can be connected to them. */
static inline bool lobes_only_delta(const Lobes *lobes) {
    return lobes->model == MODEL_DIELECTRIC ||
           (lobes->model == MODEL_CONDUCTOR && lobes->facets.kind == ROUGHNESS_NONE);
}

/* Roughly the share of light that is scattered, from any direction. */
Rgb lobes_albedo(const Lobes *lobes);

/* The BSDF, without delta lobes. `pdf` receives the density of lobes_sample(). */
Rgb lobes_value(const Lobes *lobes, Vec3 from, Vec3 to, float *pdf);

typedef struct {
    Vec3 to;
    bool is_delta;
    Rgb delta_weight; /* The energy that a delta lobe keeps, over the chance of choosing it. */
    float eta;        /* The index on the side of `to`, over that on the side of `from`. */
} LobeSample;

bool lobes_sample(const Lobes *lobes, Vec3 from, Vec2 u, LobeSample *sample);
