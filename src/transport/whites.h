/* The unit of a stage's PSNR under each light: the 99th percentile of its picture. */
#pragma once

#include "base/parallel.h"
#include "transport/plane.h"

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
bool find_whites(Context *ctx, const WhiteSource *source, float *whites);
