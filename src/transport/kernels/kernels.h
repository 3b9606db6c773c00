/* The inner loops of every product with T, for each instruction set. */
#pragma once

#include "base/math/half.h"
#include "base/math/isa.h"
#include "base/math/vector.h"
#include "base/memory.h"

enum { TILE_SIDE = 16, TILE_PIXELS = TILE_SIDE * TILE_SIDE, TILE_VALUES = 3 * TILE_PIXELS };

enum { FRAMES_AT_ONCE = 6 };

/* A component's mix has a half for each light, and zeros up to a whole number of groups. */
enum { MIX_GROUP = 8 };
static inline size_t mix_stride(size_t lights) {
    return (lights + MIX_GROUP - 1) / MIX_GROUP * MIX_GROUP;
}

/* A matrix of RGB values, as matrix.h describes it. One half past the last value must be readable.
 */
typedef struct {
    const Half *values;
    const float *scales;
    const uint64_t *starts; /* NULL if dense. */
    const uint32_t *indices;
    size_t columns;
} Rows;

/* Products with many vectors take this many at once, so that each entry of the matrix is read once
 * for them all. A bundle is [element][vector], and starts a cache line. */
enum { BUNDLE = 8, RGBS_IN_LINE = CACHE_LINE / sizeof(Rgb) };

/* y += M x, or y += transpose(M) x, for the rows from `first` to just before `end`. */
typedef void RowProduct(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y);

/* A tile's images, each with a scale: half floats if it is exact, and signed bytes if compressed.
 */
typedef struct {
    const void *values; /* [plane][channel][pixel] */
    const float *scales;
    size_t count;
    bool are_bytes;
} Planes;

static inline float plane_value(const Planes *planes, size_t index) {
    return planes->are_bytes ? (float)((const int8_t *)planes->values)[index]
                             : half_to_float(((const Half *)planes->values)[index]);
}

/* The dense products take rows of TILE_VALUES floats, in groups of ROW_GROUP. */
enum { ROW_GROUP = 4, VALUE_GROUP = 16 };

/* A small matrix whose element (i, j) is values[i * row_step + j * column_step]. */
typedef struct {
    const float *values;
    size_t row_step, column_step;
} Coefficients;

typedef void WeightedSum(const Planes *planes, const float *weights, float *sum);
typedef void PlaneProducts(const Planes *planes, const float *picture, Rgb *products);
typedef void MixWeights(const Half *mixes, size_t rank, size_t stride, const float *weights,
                        float *mixed);

/* A mix of `rank` bytes for each of some lights. A whole vector past the last must be readable. */
typedef struct {
    const uint16_t *lights;
    const int8_t *mixes; /* [listed light][component] */
    size_t count, rank;
} ListedMixes;

typedef void MixListed(const ListedMixes *listed, const Rgb *weights, float *mixed);

typedef struct {
    /* sum[c][i] = sum over l of weights[l][c] * scales[l] * planes[l][c][i], for one tile.
     * Planes with no weight are not read. */
    WeightedSum *weighted_sum;

    /* The same for FRAMES_AT_ONCE frames, whose weights and sums follow one another. */
    WeightedSum *weighted_sums;

    /* mixed[k][c] = sum over l of mixes[k][l] * weights[c][l]. The rows of both are `stride` long,
     * and a group of finite floats must follow the weights. */
    MixWeights *mix;

    /* mixed[k][c] = sum over l of mixes[l][k] * weights[lights[l]][c]. */
    MixListed *mix_listed;

    /* Writes a whole tile as RGBA, no lower than `least`, past the cache. Its rows are `stride`
     * floats apart, and each starts a cache line. */
    void (*stream_tile)(const float *sum, const Half *alpha, float least, float *pixels,
                        size_t stride);

    /* Zeros whole cache lines, past the cache.  */
    void (*stream_zeros)(float *values, size_t count);

    /* Makes this thread's streamed writes visible to the others. */
    void (*end_streams)(void);

    /* With M and with its transpose, for one vector and for a bundle. */
    RowProduct *gather, *scatter, *gather_bundle, *scatter_bundle;

    /* values = factor * halves, and halves = factor * values, which must be in their range. The
     * count is a multiple of VALUE_GROUP. */
    void (*unpack)(const Half *halves, size_t count, float factor, float *values);
    void (*pack)(const float *values, size_t count, float factor, Half *halves);

    /* products[i * stride + j] = A[i] . B[j]. Both have whole groups of rows. */
    void (*inner_products)(const float *a, size_t a_rows, const float *b, size_t b_rows,
                           float *products, size_t stride);

    /* result += C B. The result has whole groups of rows. */
    void (*add_product)(Coefficients c, const float *b, size_t b_rows, float *result,
                        size_t result_rows);

    /* products[l][c] = scales[l] * sum over i of planes[l][c][i] * picture[c][i]. */
    PlaneProducts *plane_products;
} Kernels;

/* Where a tile goes in a picture. `stride` is the floats in one of its rows. */
typedef struct {
    float *pixels;
    size_t stride, width, height, channels;
} TileTarget;

/* As stream_tile, for any size, alignment and channels. */
void put_tile(const float *sum, const Half *alpha, float least, TileTarget to);

DECLARE_PER_ISA(extern const Kernels, KERNELS);
DECLARE_PER_ISA(WeightedSum, weighted_sum);
DECLARE_PER_ISA(WeightedSum, weighted_sums);
DECLARE_PER_ISA(PlaneProducts, plane_products);
DECLARE_PER_ISA(MixWeights, mix_weights);
DECLARE_PER_ISA(MixListed, mix_listed);
DECLARE_PER_ISA(RowProduct, gather_bundle);
DECLARE_PER_ISA(RowProduct, scatter_bundle);

static inline Kernels best_kernels(void) { return FOR_ISA(isa_in_use(), KERNELS); }
