/* One distant lamp as weights for a dome's lights. */
#pragma once

#include "dome/dome.h"

/* A direction as a mixture of lights. */
typedef struct {
    uint32_t lights[3];
    Vec3 hats;
    float chord; /* From the direction that was asked for. */
} Mixture;

/* Of the unit direction `d`, or of the nearest point of the rim if that is outside the dome. */
Mixture lamp_mixture(const Dome *dome, Vec3 d);
Vec3 mixture_direction(const Dome *dome, Mixture mixture);

/* The chord in radians. */
static inline float mixture_shift(Mixture mixture) {
    return 2 * asinf(min_f(mixture.chord / 2, 1));
}

/* w_i = b_i / Omega_i, for a white lamp of irradiance 1 in the unit direction `d`. Returns how far
 * it moved, in radians. */
float lamp_weights(const Dome *dome, Vec3 d, float *weights);
