/* The picture to be matched, put in register with the stage, and the pixels of it that count. */
#pragma once

#include "relight/match/bins.h"
#include "relight/relighter.h"

#include <lumat/match.h>

/* Declare it SCOPED(target_free). */
typedef struct {
    const Image *picture; /* Of the stage's size and primaries. */
    Image *own;           /* The same, if it had to be made. */
    int shift[2];
    ptrdiff_t offset; /* The shift as a number of pixels along the rows. */
    Bins bins;
    uint8_t *clipped; /* For each of the stage's pixels, a bit for each channel. */
    double used;
} Target;

/* `mask` may be NULL. */
bool target_new(Context *ctx, Relighter *relighter, const Image *picture, const Image *mask,
                Target *target);
void target_free(Target *target);

/* A bin's mean in a picture of the stage's, or with NULL, in the target. `clipped` receives the
 * share of it that the target has clipped, unless it is NULL. */
Rgb target_mean(const Target *target, const Bin *bin, const Image *relit, Rgb *clipped);

/* Of a picture of the stage's, over the pixels that count. NaN is a failure. */
double target_psnr(Context *ctx, const Target *target, const Image *relit);

/* How far right and down the stage's edges lie in a picture of its size. */
bool find_shift(Context *ctx, Relighter *relighter, const Image *picture, int shift[2]);
