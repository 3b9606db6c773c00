/* The least total rank for which every light's error is within its budget.
 *
 * Each light's constraint has a Lagrange multiplier. A pass fits every tile, then raises the
 * multipliers of lights that are over budget, and lowers the others. It ends once so few lights are
 * over that a small top-up brings them in. */
#pragma once

#include "transport/low_rank.h"

/* Declare it SCOPED(solver_free). */
typedef struct {
    const Planes *exact;
    size_t count, lights;
    const float *whites; /* As find_whites() gives them. */
    double psnr;
    double pixels; /* That the tiles stand for, with the empty ones round them. */
    Writer *file;  /* If set, the components are appended to it, and leave memory. */

    /* The results. */
    LowRank *tiles;
    float *lambdas;
    double *errors; /* Of all tiles: for each light, then for all together. */
} RankSolver;

/* Refuses a PSNR that is out of range. 0 passes, since it stands for a default. */
bool check_psnr(Context *ctx, double psnr);

/* The squared error that a PSNR allows each light, in units of its white. */
static inline double error_budget(double pixels, double psnr) {
    return 3 * pixels * pow(10, -psnr / 10);
}

bool solve_ranks(Context *ctx, RankSolver *solver, Progress progress);
void solver_free(RankSolver *solver);
