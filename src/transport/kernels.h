/* The inner loops of every product with T, in a portable form and an AVX2 form. */
#pragma once

#include "base/half.h"
#include "base/vector.h"

enum { TILE_SIDE = 16, TILE_PIXELS = TILE_SIDE * TILE_SIDE, TILE_VALUES = 3 * TILE_PIXELS };

enum { FRAMES_AT_ONCE = 6 };

/* A component's mix has a half for each light, and zeros up to a whole number of SIMD vectors. */
static inline size_t mix_stride(size_t lights) { return (lights + 7) / 8 * 8; }

/* A matrix of RGB values, as matrix.h describes it. One half past the last value must be readable.
 */
typedef struct {
    const Half *values;
    const float *scales;
    const uint64_t *starts; /* NULL if dense. */
    const uint32_t *indices;
    size_t columns;
} Rows;

typedef struct {
    /* sum[c][i] = sum over l of weights[l][c] * scales[l] * planes[l][c][i], for one tile.
     * The planes of lights with no weight are not read. */
    void (*weighted_sum)(const Half *planes, const float *scales, const float *weights,
                         size_t lights, float sum[TILE_VALUES]);

    /* The same for FRAMES_AT_ONCE frames, whose weights and sums follow one another. */
    void (*weighted_sums)(const Half *planes, const float *scales, const float *weights,
                          size_t lights, float *sums);

    /* mixed[k][c] = sum over l of mixes[k][l] * weights[c][l]. The rows of both are `stride` long.
     */
    void (*mix)(const Half *mixes, size_t rank, size_t stride, const float *weights, float *mixed);

    /* y += M x, and y += transpose(M) x, for the rows from `first` to just before `end`. */
    void (*gather)(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y);
    void (*scatter)(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y);
} Kernels;

extern const Kernels PORTABLE_KERNELS;

/* NULL unless the processor has AVX2, FMA and F16C. */
const Kernels *avx2_kernels(void);

/* The fastest that this processor runs. */
const Kernels *best_kernels(void);
