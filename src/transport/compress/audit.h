/* The PSNR of a stage whose tiles were compressed one by one, when its whites were only estimates.
 *
 * Each tile notes its errors, and how many of its values reach each of a few levels from the
 * estimate down. Summed over the picture, those give a lower bound for the true white. */
#pragma once

#include "base/jobs/parallel.h"
#include "transport/kernels/plane.h"
#include "transport/stage/tile.h"

/* A tile's entry in ARRAY_LEVELS. `whites` are as find_normalisation() gives them. */
void count_levels(Planes exact, const float *normalisation, Half *levels);

/* The sums for one lighting. */
typedef struct {
    double error, counts[AUDIT_LEVELS];
} Audit;

void audit_add_errors(Audit *audits, size_t lights, const float *errors);
void audit_add_levels(Audit *audits, size_t lights, const Half *levels);

/* Of the worst lighting. */
double audited_psnr(const Audit *audits, size_t lights, Size size);

/* The share of a picture's values that are brighter than its white. */
#define BRIGHT_SHARE 0.01

/* An exact tile under one light. One past the last stands for all of them together. */
void tile_under_light(Planes exact, size_t light, Plane picture);

typedef struct {
    const Planes *tiles; /* All of a picture's that are not empty. */
    size_t count, lights;
    Size size;
    double doubt; /* If it only resembles the stage, count this many times as many as bright. */
} WhiteSource;

/* For each light, and then for all together. Each is rounded down by up to 6%. */
bool find_normalisation(Context *ctx, const WhiteSource *source, float *normalisation);
