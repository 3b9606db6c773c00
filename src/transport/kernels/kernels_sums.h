/* The weighted sums of kernels.h, for any width of SIMD vector. They round alike at every width.
 * First define Lanes, LANES, SIMD, LANES_OP and load_values(). */
#pragma once

#include "base/limits.h"
#include "base/memory.h"

/* Such a function is compiled for halves and for bytes: `size` is that of a plane's value. */
#define FOR_BOTH_SIZES SIMD static inline __attribute__((always_inline))

/* How many bytes ahead of the sum the cache lines are asked for. */
enum { PREFETCH_AHEAD = 8 * TILE_VALUES, STREAMS = 2 };

static inline const char *channel_of(const Planes *planes, size_t plane, size_t c, size_t size) {
    return (const char *)planes->values + (plane * TILE_VALUES + c * TILE_PIXELS) * size;
}

/* sum += weights[k] * planes[k], for STREAMS planes of one channel. */
SIMD static inline void add_planes(const char *const planes[STREAMS], const Lanes weights[STREAMS],
                                   float *sum) {
    const size_t size = sizeof(Half);
#pragma GCC unroll 32
    for (size_t i = 0; i < TILE_PIXELS; i += LANES) {
        Lanes total = LANES_OP(loadu)(sum + i);
        for (size_t k = 0; k < STREAMS; k++) {
            if (i * size % CACHE_LINE == 0)
                _mm_prefetch(planes[k] + PREFETCH_AHEAD + i * size, _MM_HINT_T0);
            total = LANES_OP(fmadd)(weights[k], load_values(planes[k], i, size), total);
        }
        LANES_OP(storeu)(sum + i, total);
    }
}

/* Reads two parts of the tile side by side, which keeps more memory requests in flight than one
 * pass does. The sums stay in the first-level cache. */
SIMD static void sum_halves(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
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
            Lanes factors[STREAMS];
            for (size_t k = 0, at = step; k < STREAMS; k++, at += part) {
                const size_t plane = lit[at < count ? at : step];
                sources[k] = channel_of(planes, plane, c, sizeof(Half));
                factors[k] =
                    LANES_OP(set1)(at < count ? weights[3 * plane + c] * planes->scales[plane] : 0);
            }
            add_planes(sources, factors, sum + c * TILE_PIXELS);
        }
}

/* A compressed tile has few planes, so a run of sums stays in registers while they all pass. */
SIMD static void sum_bytes(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
    enum { VECTORS = 8, RUN = VECTORS * LANES };
    const size_t tile_bytes = planes->count * TILE_VALUES;
    const char *next_tile = (const char *)planes->values + tile_bytes;
    for (size_t i = 0; i < TILE_VALUES; i += RUN) {
        Lanes totals[VECTORS] = {0};
        for (size_t k = 0; k < planes->count; k++, next_tile += RUN) {
            const Lanes factor =
                LANES_OP(set1)(weights[3 * k + i / TILE_PIXELS] * planes->scales[k]);
            for (size_t line = 0; line < RUN; line += CACHE_LINE)
                _mm_prefetch(next_tile + line, _MM_HINT_T1);
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++)
                totals[v] = LANES_OP(fmadd)(
                    factor, load_values(channel_of(planes, k, 0, 1), i + v * LANES, 1), totals[v]);
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++)
            LANES_OP(storeu)(sum + i + v * LANES, totals[v]);
    }
}

SIMD static void weighted_sum(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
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
FOR_BOTH_SIZES void add_block(const Block *block, bool first, size_t size, float *sums) {
    for (size_t i = 0; i < TILE_PIXELS; i += BLOCK_VALUES) {
        Lanes low[FRAMES_AT_ONCE], high[FRAMES_AT_ONCE];
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            low[f] = first ? LANES_OP(setzero)() : LANES_OP(loadu)(sums + f * TILE_VALUES + i);
            high[f] =
                first ? LANES_OP(setzero)() : LANES_OP(loadu)(sums + f * TILE_VALUES + i + LANES);
        }
        for (size_t k = 0; k < block->count; k++) {
            const Lanes a = load_values(block->planes[k], i, size),
                        b = load_values(block->planes[k], i + LANES, size);
            _mm_prefetch(block->planes[k] + (TILE_PIXELS + i) * size, _MM_HINT_T1);
#pragma GCC unroll 6
            for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
                const Lanes factor = LANES_OP(set1)(block->factors[k][f]);
                low[f] = LANES_OP(fmadd)(factor, a, low[f]);
                high[f] = LANES_OP(fmadd)(factor, b, high[f]);
            }
        }
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            LANES_OP(storeu)(sums + f * TILE_VALUES + i, low[f]);
            LANES_OP(storeu)(sums + f * TILE_VALUES + i + LANES, high[f]);
        }
    }
}

FOR_BOTH_SIZES void sum_for_several(const Planes *planes, const float *weights, size_t size,
                                    float *sums) {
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

SIMD static void weighted_sums(const Planes *planes, const float *weights, float *sums) {
    if (planes->are_bytes)
        sum_for_several(planes, weights, 1, sums);
    else
        sum_for_several(planes, weights, sizeof(Half), sums);
}
