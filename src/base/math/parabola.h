/* The parabola through three evenly spaced values. */
#pragma once

#include "base/math/vector.h"

/* Where its top is, from the middle one, and at most half a step away. */
static inline float parabola_top(float before, float middle, float after) {
    return clamp_f((before - after) / (2 * min_f(before - 2 * middle + after, -1e-30f)), -0.5f,
                   0.5f);
}
