/* Noisy estimates of something that may vary from frame to frame, such as the gain. */
#include "acquire/calibrate/calibrate.h"

#include "image/compare.h"

float true_spread(const Estimate *estimates, size_t count, float *scratch, float *centre) {
    for (size_t k = 0; k < count; k++)
        scratch[k] = min_f(estimates[k].variance, 1e30f);
    const float typical = percentile(scratch, count, min_f(0.5f, 12 / (float)count));
    size_t chosen = 0;
    for (size_t k = 0; k < count; k++)
        if (estimates[k].variance <= 2 * typical)
            scratch[chosen++] = estimates[k].value;
    *centre = chosen ? percentile(scratch, chosen, 0.5) : 0;
    for (size_t k = 0; k < chosen; k++)
        scratch[k] = fabsf(scratch[k] - *centre);
    return chosen < 3 ? 0
                      : safe_sqrt(square(1.48f * percentile(scratch, chosen, 0.5)) - 6 * typical);
}
