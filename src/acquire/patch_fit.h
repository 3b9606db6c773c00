/* Robust regression of one small picture on two others. The picture is cut into patches, and each
 * counts by how well it fits. So the fit follows the parts that other light leaves alone. */
#pragma once

#include "acquire/survey.h"

typedef struct {
    const Rgb *target;
    const Rgb *basis[2]; /* The second may be NULL. */
    float prior[2];      /* The standard deviation of each coefficient, about 0. */

    /* Both may be NULL. The target may hold any multiple of `nuisance`, in each patch. */
    const Rgb *nuisance;
    const uint8_t *skipped;

    float shyness; /* How much less a patch counts for the light that the fit leaves in it. */
} PatchFit;

typedef struct {
    float value[2], variance[2];
} Coefficients;

bool fit_patches(Context *ctx, const Survey *survey, const PatchFit *fit, Coefficients *result);
