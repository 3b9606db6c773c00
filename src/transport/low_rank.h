/* One tile of a stage as a few components: basis[light] = sum over k of mix[k][light] * plane[k].
 *
 * Components are peeled off by power iteration, strongest first. That costs in step with the lights
 * and with the rank, where a full decomposition would cost with the lights squared. */
#pragma once

#include "transport/stage.h"

/* What the lights' errors are judged by. */
typedef struct {
    const float *whites; /* Each basis image's 99th percentile. Mixes are in these units. */
    const float *cares;  /* A component is kept if it removes 1 of squared error, times care^2. */
    float sky_white;     /* The same percentile, with every light on. */
} Tolerances;

/* Declare it SCOPED(low_rank_free). */
typedef struct {
    LIST(int8_t) planes;
    LIST(Half) mixes;
    LIST(float) scales;
    double *errors; /* Squared, as PSNR counts them: for each light, then for all together. */
} LowRank;

/* `tile` counts the stored tiles of an exact stage. */
bool low_rank_of_tile(Context *ctx, const StageTransport *T, size_t tile,
                      const Tolerances *tolerances, LowRank *result);
void low_rank_free(LowRank *result);
