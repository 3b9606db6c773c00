/* Least squares within bounds, by FISTA (Beck and Teboulle 2009), with a step for each unknown.
 *
 * It converges if unknown i steps by at most s_i / (sum over j of |H_ij| s_j), where H is the
 * Hessian and s is any positive vector. The nearer s is to the solution, the sooner it does. */
#pragma once

#include "base/context.h"

typedef struct {
    size_t count;
    float most; /* Each unknown is from 0 to this. */
    const float *steps;
    bool (*find_gradient)(Context *ctx, const void *job, const float *x, float *gradient);
    const void *job;
    int iterations;
    const char *task; /* For the progress bar. It may be NULL. */
} BoundedProblem;

/* Improves x. */
bool fista(Context *ctx, const BoundedProblem *problem, float *x);
