/* The least total rank for which every light's error is within its budget.
 *
 * Each light's constraint has a Lagrange multiplier. A sweep fits every tile, then raises the
 * multipliers of lights that are over budget, and lowers the others. It ends once so few lights are
 * over that a small top-up brings them in. */
#pragma once

#include "transport/compress/low_rank.h"

/* Declare it SCOPED(solver_free). */
typedef struct {
    const Planes *exact;
    size_t count, lights;
    const float *normalisation; /* As find_normalisation() gives them. */
    double psnr;
    double pixels; /* That the tiles stand for, with the empty ones round them. */
    Writer *file;  /* If set, the components are appended to it, and leave memory. */

    /* The results. */
    LowRank *tiles;
    float *lambdas;
    double *errors; /* Of all tiles: for each light, then for all together. */
} RankSolver;

/* Refuses a PSNR that is out of range. 0 sweeps, since it stands for a default. */
bool check_psnr(Context *ctx, double psnr);

/* The squared error that a PSNR allows each light, in units of its white. */
static inline double error_budget(double pixels, double psnr) {
    return 3 * pixels * pow(10, -psnr / 10);
}

bool solve_ranks(Context *ctx, RankSolver *solver, Progress progress);
void solver_free(RankSolver *solver);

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
