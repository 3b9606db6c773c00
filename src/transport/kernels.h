/* The inner loops of every product with T, in a portable form and an AVX2 form. */
#pragma once

#include "base/half.h"
#include "base/vector.h"

enum { TILE_SIDE = 16, TILE_PIXELS = TILE_SIDE * TILE_SIDE, TILE_VALUES = 3 * TILE_PIXELS };

/* A run of a matrix row: RGB values, at `indices` or else at 0, 1, 2 and so on.
 * One half past the last value must be readable. */
typedef struct {
    const Half *values;
    const uint32_t *indices;
    size_t count;
} Run;

typedef struct {
    /* sum[c][i] = sum over l of weights[l][c] * scales[l] * planes[l][c][i], for one tile.
     * The planes of lights with no weight are not read. */
    void (*weighted_sum)(const Half *planes, const float *scales, const float *weights,
                         size_t lights, float sum[TILE_VALUES]);

    /* The sum of value * x[index]. */
    Rgb (*gather)(const Run *run, const Rgb *x);

    /* y[index] += value * x. */
    void (*scatter)(const Run *run, Rgb x, Rgb *y);
} Kernels;

extern const Kernels PORTABLE_KERNELS;

/* NULL unless the processor has AVX2, FMA and F16C. */
const Kernels *avx2_kernels(void);

/* The fastest that this processor runs. */
const Kernels *best_kernels(void);
