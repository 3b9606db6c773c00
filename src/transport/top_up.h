/* Brings the last few lights within their budget of error, with components that are made from their
 * errors in their worst tiles. That is much quicker than fitting every tile again. */
#pragma once

#include "transport/low_rank.h"

/* Declare it SCOPED(top_up_free). */
typedef struct {
    const ErrorMetric *metric;
    double budget;
    double *errors; /* Of all tiles, as in LowRank. Topping up keeps them up to date. */
    float *cutoffs; /* A light may get a component in each tile where its error is this or more. */
} TopUp;

/* Sets the cutoffs, from the other fields. */
bool top_up_plan(Context *ctx, const LowRank *tiles, size_t tile_count, size_t lights,
                 TopUp *top_up);
void top_up_free(TopUp *top_up);

/* Adds to a tile that has its planes. The error of all lights together becomes an upper bound. */
bool top_up_tile(Context *ctx, const TopUp *top_up, Planes exact, LowRank *tile);
