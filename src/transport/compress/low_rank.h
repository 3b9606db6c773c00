/* One tile of a stage as a few components: basis[light] = sum over k of mix[k][light] * plane[k].
 *
 * They minimise rank + sum over lights of lambda[light] * squared error[light], which makes them a
 * truncated SVD. Each fit is one step of subspace iteration, from the mixes of the fit before. */
#pragma once

#include "transport/kernels/plane.h"
#include "transport/stage/stage.h"

/* How the lights' errors count. */
typedef struct {
    const float
        *normalisation;   /* Each basis image's 99th percentile: the unit of its mixes and error. */
    const float *lambdas; /* Each light's Lagrange multiplier. */
    float sky_white;      /* The same percentile, with every light on. */
} ErrorMetric;

/* A first guess, for a tile's share of each light's squared error. In traced stages, the gains that
 * a tile drops sum to sqrt(lights) / 4. */
static inline double first_multiplier(size_t lights, double budget) {
    return 1 / (4 * sqrt((double)lights) * budget);
}

/* The factor for a multiplier whose error is `excess` times its aim. A squared error falls a little
 * more slowly than its multiplier rises. */
static inline double multiplier_step(double excess) {
    return pow(fmin(fmax(excess, 0.1), 10), 1.15);
}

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

/* Its entries in the three arrays of a low-rank form. */
static inline void low_rank_entries(const LowRank *fit, size_t lights, Bytes entries[3]) {
    entries[0] = (Bytes){(const uint8_t *)fit->planes, fit->rank * TILE_VALUES};
    entries[1] = (Bytes){(const uint8_t *)fit->scales, fit->rank * sizeof(float)};
    entries[2] =
        (Bytes){(const uint8_t *)fit->mixes, fit->rank * mix_stride(lights) * sizeof(Half)};
}

/* Replaces `fit` with a better one. `exact` is the tile's lights. */
bool low_rank_refit(Context *ctx, Planes exact, const ErrorMetric *metric, LowRank *fit);

/* Makes room for this rank. */
bool low_rank_reserve(Context *ctx, LowRank *fit, size_t rank, size_t lights);

/* `part` is laid out as the tile's basis. The mixes are in units of the setup's bounced_scales. */
bool fit_part(Context *ctx, const StageSetup *setup, const Tile *tile, const float *part,
              LowRank *fit);
