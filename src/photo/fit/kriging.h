/* Weights that interpolate what was measured under a dome's lights.
 *
 * A kernel is a Matern 3/2 one, plus a linear one, plus a very narrow one. The last is the
 * photographs' noise, which is ignored between the lights and kept at each of them. Several widths
 * and noises are tried, and each counts as much as it can predict a photograph that is left out. */
#pragma once

#include "transport/dome/dome.h"
#include "transport/kernels/plane.h"

enum { KERNEL_WIDTHS = 5, KERNEL_NOISES = 4, KERNEL_DEPTHS = 2 };

typedef struct {
    double width, noise, noise_width;
    float depth; /* How much a step toward the camera counts. Low lamps are often much alike. */
    double share;
    double *factor; /* Cholesky's, of the lights' covariance. */
} Kernel;

/* Declare it SCOPED(kriging_free). A dome that is too dense to need kernels has none. */
typedef struct {
    Kernel kernels[KERNEL_WIDTHS * KERNEL_NOISES * KERNEL_DEPTHS];
    size_t count;
} Kriging;

/* `samples` has a plane of values for each light. */
bool kriging_new(Context *ctx, const Dome *dome, const Plane *samples, Kriging *kriging);
void kriging_free(Kriging *kriging);

/* Fills one for each light. If `left_out` is a light, they predict it from the others. */
bool kriging_weights(Context *ctx, const Kriging *kriging, const Dome *dome, Mixture around,
                     size_t left_out, float *weights);
