/* Noisy estimates of something that may vary from frame to frame, such as the gain. */
#pragma once

#include "base/vector.h"

/* What varies by less than this is taken as steady. */
static const float STEADY = 0.002f;

typedef struct {
    float value, variance;
} Estimate;

/* The spread of the true values, which is what the estimates' own errors do not account for. It
 * goes by the more exact estimates, and by their median, so that a few wrong ones do not count. */
float true_spread(const Estimate *estimates, size_t count, float *scratch, float *centre);

/* A Wiener filter. */
static inline float shrunk(Estimate estimate, float centre, float spread) {
    return centre + (estimate.value - centre) * square(spread) /
                        (square(spread) + estimate.variance + 1e-20f);
}
