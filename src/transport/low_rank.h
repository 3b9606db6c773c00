/* One tile of a stage as a few components: basis[light] = sum over k of mix[k][light] * plane[k].
 *
 * They minimise rank + sum over lights of lambda[light] * squared error[light], which makes them a
 * truncated SVD. Each fit is one step of subspace iteration, from the mixes of the fit before. */
#pragma once

#include "transport/plane.h"
#include "transport/stage.h"

/* How the lights' errors count. */
typedef struct {
    const float *whites;  /* Each basis image's 99th percentile: the unit of its mixes and error. */
    const float *lambdas; /* Each light's Lagrange multiplier. */
    float sky_white;      /* The same percentile, with every light on. */
} ErrorMetric;

/* Start it zeroed. */
typedef struct {
    size_t rank;
    size_t principal; /* These come first. The other components correct what they leave. */
    int8_t *planes;   /* [component][channel][pixel]. The next fit does not need them. */
    Half *mixes;      /* [component][mix_stride(lights)] */
    float *scales;
    float *errors; /* Squared, as PSNR counts them: for each light, then for all together. */

    /* The strongest components that were left out. */
    size_t spares;
    Half *spare_mixes;
} LowRank;

void low_rank_free(LowRank *fit);

/* Replaces `fit` with a better one. `exact` is the tile's lights. */
bool low_rank_refit(Context *ctx, Planes exact, const ErrorMetric *metric, LowRank *fit);

/* Makes room for this rank. */
bool low_rank_reserve(Context *ctx, LowRank *fit, size_t rank, size_t lights);
