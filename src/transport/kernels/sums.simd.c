/* A tile's planes under their weights. AVX2 and AVX-512 give the same bits. */
#include "base/limits.h"
#include "base/math/lanes.h"
#include "base/memory.h"
#include "transport/kernels/kernels.h"

/* Into the second-level cache. */
INLINE void prefetch_for_later(const void *address) { __builtin_prefetch(address, 0, 2); }

/* A function that takes `size`, that of a plane's value, is compiled for halves and for bytes. */
INLINE Float load_values(const char *plane, size_t i, size_t size) {
    return size == 1 ? load_bytes((const int8_t *)plane + i) : load_halves((const Half *)plane + i);
}

/* How many bytes ahead of the sum the cache lines are asked for. */
enum { PREFETCH_AHEAD = 8 * TILE_VALUES, STREAMS = 2 };

static inline const char *channel_of(const Planes *planes, size_t plane, size_t c, size_t size) {
    return (const char *)planes->values + (plane * TILE_VALUES + c * TILE_PIXELS) * size;
}

/* sum += weights[k] * planes[k], for STREAMS planes of one channel. */
INLINE void add_planes(const char *const planes[STREAMS], const Float weights[STREAMS],
                       float *sum) {
    const size_t size = sizeof(Half);
#pragma GCC unroll 32
    for (size_t i = 0; i < TILE_PIXELS; i += LANES) {
        Float total = load_floats(sum + i);
        for (size_t k = 0; k < STREAMS; k++) {
            if (i * size % CACHE_LINE == 0)
                __builtin_prefetch(planes[k] + PREFETCH_AHEAD + i * size);
            total = fused(weights[k], load_values(planes[k], i, size), total);
        }
        store_floats(sum + i, total);
    }
}

/* Reads two parts of the tile side by side, which keeps more memory requests in flight than one
 * pass does. The sums stay in the first-level cache. */
static void sum_halves(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
    uint16_t lit[MAX_LIGHTS];
    size_t count = 0;
    for (size_t plane = 0; plane < planes->count; plane++) {
        lit[count] = (uint16_t)plane;
        count += planes->scales[plane] != 0 && !is_black(load3(weights + 3 * plane));
    }
    memset(sum, 0, TILE_VALUES * sizeof(float));
    const size_t part = (count + STREAMS - 1) / STREAMS;
    for (size_t step = 0; step < part; step++)
        for (size_t c = 0; c < 3; c++) {
            const char *sources[STREAMS];
            Float factors[STREAMS];
            for (size_t k = 0, at = step; k < STREAMS; k++, at += part) {
                const size_t plane = lit[at < count ? at : step];
                sources[k] = channel_of(planes, plane, c, sizeof(Half));
                factors[k] = splat(at < count ? weights[3 * plane + c] * planes->scales[plane] : 0);
            }
            add_planes(sources, factors, sum + c * TILE_PIXELS);
        }
}

/* A compressed tile has few planes, so a run of sums stays in registers while they all pass. */
static void sum_bytes(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
    enum { VECTORS = 8, RUN = VECTORS * LANES };
    const size_t tile_bytes = planes->count * TILE_VALUES;
    const char *next_tile = (const char *)planes->values + tile_bytes;
    for (size_t i = 0; i < TILE_VALUES; i += RUN) {
        Float totals[VECTORS] = {0};
        for (size_t k = 0; k < planes->count; k++, next_tile += RUN) {
            const Float factor = splat(weights[3 * k + i / TILE_PIXELS] * planes->scales[k]);
            for (size_t line = 0; line < RUN; line += CACHE_LINE)
                prefetch_for_later(next_tile + line);
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++)
                totals[v] = fused(
                    factor, load_values(channel_of(planes, k, 0, 1), i + v * LANES, 1), totals[v]);
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++)
            store_floats(sum + i + v * LANES, totals[v]);
    }
}

void PER_ISA(weighted_sum)(const Planes *planes, const float *weights, float *sum) {
    (planes->are_bytes ? sum_bytes : sum_halves)(planes, weights, sum);
}

/* A block of planes is small enough that one channel of it stays in the first-level cache. */
enum { BLOCK_PLANES = 32, BLOCK_VALUES = 2 * LANES };

typedef struct {
    size_t count;
    const char *planes[BLOCK_PLANES];
    float factors[BLOCK_PLANES][FRAMES_AT_ONCE];
} Block;

/* Twelve sums stay in registers while the planes pass. */
INLINE void add_block(const Block *block, bool first, size_t size, float *sums) {
    for (size_t i = 0; i < TILE_PIXELS; i += BLOCK_VALUES) {
        Float low[FRAMES_AT_ONCE], high[FRAMES_AT_ONCE];
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            low[f] = first ? ZERO : load_floats(sums + f * TILE_VALUES + i);
            high[f] = first ? ZERO : load_floats(sums + f * TILE_VALUES + i + LANES);
        }
        for (size_t k = 0; k < block->count; k++) {
            const Float a = load_values(block->planes[k], i, size),
                        b = load_values(block->planes[k], i + LANES, size);
            prefetch_for_later(block->planes[k] + (TILE_PIXELS + i) * size);
#pragma GCC unroll 6
            for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
                const Float factor = splat(block->factors[k][f]);
                low[f] = fused(factor, a, low[f]);
                high[f] = fused(factor, b, high[f]);
            }
        }
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            store_floats(sums + f * TILE_VALUES + i, low[f]);
            store_floats(sums + f * TILE_VALUES + i + LANES, high[f]);
        }
    }
}

INLINE void sum_for_several(const Planes *planes, const float *weights, size_t size, float *sums) {
    size_t plane = 0;
    do {
        const bool first = plane == 0;
        size_t lit[BLOCK_PLANES];
        Block block;
        for (block.count = 0; plane < planes->count && block.count < BLOCK_PLANES; plane++) {
            lit[block.count] = plane;
            block.count += planes->scales[plane] != 0;
        }
        for (size_t c = 0; c < 3; c++) {
            for (size_t k = 0; k < block.count; k++) {
                block.planes[k] = channel_of(planes, lit[k], c, size);
                for (size_t f = 0; f < FRAMES_AT_ONCE; f++)
                    block.factors[k][f] =
                        weights[3 * (f * planes->count + lit[k]) + c] * planes->scales[lit[k]];
            }
            add_block(&block, first, size, sums + c * TILE_PIXELS);
        }
    } while (plane < planes->count);
}

void PER_ISA(weighted_sums)(const Planes *planes, const float *weights, float *sums) {
    if (planes->are_bytes)
        sum_for_several(planes, weights, 1, sums);
    else
        sum_for_several(planes, weights, sizeof(Half), sums);
}

/* A mix may end halfway through the widest vector. */
INLINE Float load_mix(const Half *halves, size_t left) {
    if (LANES <= MIX_GROUP || left >= LANES)
        return load_halves(halves);
    Half last[2 * MIX_GROUP] = {0};
    memcpy(last, halves, MIX_GROUP * sizeof(Half));
    return load_halves(last);
}

/* Three components at a time, so that nine sums hide each other's latency. */
void PER_ISA(mix_weights)(const Half *mixes, size_t rank, size_t stride, const float *weights,
                          float *mixed) {
    enum { ROWS = 3 };
    for (size_t first = 0; first < rank; first += ROWS) {
        Float sums[ROWS][3] = {0};
        for (size_t light = 0; light < stride; light += LANES) {
            prefetch_for_later(mixes + (first + rank) * stride + ROWS * light);
#pragma GCC unroll 3
            for (size_t k = 0; k < ROWS; k++) {
                const Half *mix = mixes + min_size(first + k, rank - 1) * stride;
                const Float row = load_mix(mix + light, stride - light);
                for (size_t c = 0; c < 3; c++)
                    sums[k][c] = fused(row, load_floats(weights + c * stride + light), sums[k][c]);
            }
        }
#pragma GCC unroll 3
        for (size_t k = 0; k < ROWS; k++)
            store3(mixed + 3 * min_size(first + k, rank - 1),
                   sum_lanes4(sums[k][0], sums[k][1], sums[k][2], ZERO));
    }
}

INLINE void add_listed(const ListedMixes *listed, size_t l, size_t first, const Rgb *weights,
                       Float sums[3]) {
    const float *weight = (const float *)&weights[listed->lights[l]];
    const Float row = load_bytes(listed->mixes + l * listed->rank + first);
    for (size_t c = 0; c < 3; c++)
        sums[c] = fused(row, splat(weight[c]), sums[c]);
}

/* Even and odd lights have sums of their own, which hide each other's latency. */
void PER_ISA(mix_listed)(const ListedMixes *listed, const Rgb *weights, float *mixed) {
    for (size_t first = 0; first < listed->rank; first += LANES) {
        Float even[3] = {0}, odd[3] = {0};
        for (size_t l = 0; l + 1 < listed->count; l += 2)
            add_listed(listed, l, first, weights, even),
                add_listed(listed, l + 1, first, weights, odd);
        if (listed->count % 2)
            add_listed(listed, listed->count - 1, first, weights, even);
        for (size_t c = 0; c < 3; c++) {
            const Float sum = even[c] + odd[c];
            for (size_t k = first; k < min_size(first + LANES, listed->rank); k++)
                mixed[3 * k + c] = sum[k - first];
        }
    }
}

/* Every width keeps VALUE_GROUP running sums, and so rounds alike. */
INLINE Rgb product_with(const Planes *planes, size_t plane, const float *picture, size_t size) {
    Float totals[3] = {0};
    for (size_t c = 0; c < 3; c++) {
        const char *values = channel_of(planes, plane, c, size);
        Float sums[VALUE_GROUP / LANES] = {0};
#pragma GCC unroll 32
        for (size_t i = 0; i < TILE_PIXELS; i += LANES) {
            if (i * size % CACHE_LINE == 0)
                __builtin_prefetch(values + PREFETCH_AHEAD + i * size);
            Float *sum = &sums[i % VALUE_GROUP / LANES];
            *sum = fused(load_values(values, i, size), load_floats(picture + c * TILE_PIXELS + i),
                         *sum);
        }
        for (size_t k = 0; k < COUNT_OF(sums); k++)
            totals[c] += sums[k];
    }
    return planes->scales[plane] *
           (Rgb){sum_lanes(totals[0]), sum_lanes(totals[1]), sum_lanes(totals[2])};
}

void PER_ISA(plane_products)(const Planes *planes, const float *picture, Rgb *products) {
    for (size_t p = 0; p < planes->count; p++)
        products[p] = planes->scales[p] == 0 ? BLACK
                      : planes->are_bytes    ? product_with(planes, p, picture, 1)
                                             : product_with(planes, p, picture, sizeof(Half));
}
