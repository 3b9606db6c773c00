#include "transport/kernels.h"

#ifdef __x86_64__

#include "base/limits.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma,f16c")))

/* Halves in a cache line, and how far ahead of the sum the lines are asked for. */
enum { LINE = 32, PREFETCH_AHEAD = 4 * TILE_VALUES, STREAMS = 2 };

AVX2 static inline __m256 load_8(const Half *halves) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)halves));
}

/* sum += weights[k] * planes[k], for STREAMS planes of one channel. */
AVX2 static inline void add_planes(const Half *const planes[STREAMS], const __m256 weights[STREAMS],
                                   float *sum) {
#pragma GCC unroll 32
    for (size_t i = 0; i < TILE_PIXELS; i += 8) {
        __m256 total = _mm256_loadu_ps(sum + i);
        for (size_t k = 0; k < STREAMS; k++) {
            if (i % LINE == 0)
                _mm_prefetch(planes[k] + PREFETCH_AHEAD + i, _MM_HINT_T0);
            total = _mm256_fmadd_ps(weights[k], load_8(planes[k] + i), total);
        }
        _mm256_storeu_ps(sum + i, total);
    }
}

/* Reads two parts of the tile side by side, which keeps more memory requests in flight than one
 * pass does. The sums stay in the first-level cache. */
AVX2 static void weighted_sum(const Half *planes, const float *scales, const float *weights,
                              size_t lights, float sum[TILE_VALUES]) {
    uint16_t lit[MAX_LIGHTS];
    size_t count = 0;
    for (size_t light = 0; light < lights; light++) {
        lit[count] = (uint16_t)light;
        count += scales[light] != 0 && !is_black(load3(weights + 3 * light));
    }
    memset(sum, 0, TILE_VALUES * sizeof(float));
    const size_t part = (count + STREAMS - 1) / STREAMS;
    for (size_t step = 0; step < part; step++)
        for (size_t c = 0; c < 3; c++) {
            const Half *sources[STREAMS];
            __m256 factors[STREAMS];
            for (size_t k = 0, at = step; k < STREAMS; k++, at += part) {
                const size_t light = lit[at < count ? at : step];
                sources[k] = planes + light * TILE_VALUES + c * TILE_PIXELS;
                factors[k] =
                    _mm256_set1_ps(at < count ? weights[3 * light + c] * scales[light] : 0);
            }
            add_planes(sources, factors, sum + c * TILE_PIXELS);
        }
}

/* A block of lights is small enough that one channel of it stays in the first-level cache. */
enum { BLOCK_LIGHTS = 32, BLOCK_VALUES = 16 };

typedef struct {
    size_t count;
    const Half *planes[BLOCK_LIGHTS];
    float factors[BLOCK_LIGHTS][FRAMES_AT_ONCE];
} Block;

/* Twelve sums stay in registers while the lights pass. */
AVX2 static inline void add_block(const Block *block, bool first, float *sums) {
    for (size_t i = 0; i < TILE_PIXELS; i += BLOCK_VALUES) {
        __m256 low[FRAMES_AT_ONCE], high[FRAMES_AT_ONCE];
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            low[f] = first ? _mm256_setzero_ps() : _mm256_loadu_ps(sums + f * TILE_VALUES + i);
            high[f] = first ? _mm256_setzero_ps() : _mm256_loadu_ps(sums + f * TILE_VALUES + i + 8);
        }
        for (size_t k = 0; k < block->count; k++) {
            const __m256 a = load_8(block->planes[k] + i), b = load_8(block->planes[k] + i + 8);
            _mm_prefetch(block->planes[k] + TILE_PIXELS + i, _MM_HINT_T1);
#pragma GCC unroll 6
            for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
                const __m256 factor = _mm256_set1_ps(block->factors[k][f]);
                low[f] = _mm256_fmadd_ps(factor, a, low[f]);
                high[f] = _mm256_fmadd_ps(factor, b, high[f]);
            }
        }
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            _mm256_storeu_ps(sums + f * TILE_VALUES + i, low[f]);
            _mm256_storeu_ps(sums + f * TILE_VALUES + i + 8, high[f]);
        }
    }
}

AVX2 static void weighted_sums(const Half *planes, const float *scales, const float *weights,
                               size_t lights, float *sums) {
    size_t light = 0;
    do {
        const bool first = light == 0;
        size_t lit[BLOCK_LIGHTS];
        Block block;
        for (block.count = 0; light < lights && block.count < BLOCK_LIGHTS; light++) {
            lit[block.count] = light;
            block.count += scales[light] != 0;
        }
        for (size_t c = 0; c < 3; c++) {
            for (size_t k = 0; k < block.count; k++) {
                block.planes[k] = planes + lit[k] * TILE_VALUES + c * TILE_PIXELS;
                for (size_t f = 0; f < FRAMES_AT_ONCE; f++)
                    block.factors[k][f] = weights[3 * (f * lights + lit[k]) + c] * scales[lit[k]];
            }
            add_block(&block, first, sums + c * TILE_PIXELS);
        }
    } while (light < lights);
}

AVX2 static void mix(const Half *mixes, size_t rank, size_t stride, const float *weights,
                     float *mixed) {
    for (size_t k = 0; k < rank; k++) {
        __m256 sums[3] = {_mm256_setzero_ps(), _mm256_setzero_ps(), _mm256_setzero_ps()};
        for (size_t light = 0; light < stride; light += 8)
            for (size_t c = 0; c < 3; c++)
                sums[c] = _mm256_fmadd_ps(load_8(mixes + k * stride + light),
                                          _mm256_loadu_ps(weights + c * stride + light), sums[c]);
        const __m256 halves =
            _mm256_hadd_ps(_mm256_hadd_ps(sums[0], sums[1]), _mm256_hadd_ps(sums[2], sums[2]));
        store3(mixed + 3 * k, _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
    }
}

/* The fourth lane takes the next value's red, and is never used. */
AVX2 static inline Rgb value_at(const Half *values, size_t k) {
    return _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)(values + 3 * k)));
}

enum { DENSE_COLUMNS = 1024 };

/* A dense row is a plain run of r, g, b, so x is packed the same way: 24 floats to 8 columns. */
AVX2 static void gather_dense(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    for (size_t left = 0; left < rows->columns; left += DENSE_COLUMNS) {
        const size_t count = min_size(DENSE_COLUMNS, rows->columns - left), whole = count / 8 * 8;
        float packed[3 * DENSE_COLUMNS];
        for (size_t k = 0; k < whole; k++)
            store3(packed + 3 * k, x[left + k]);
        for (size_t row = first; row < end; row++) {
            const Half *values = rows->values + 3 * (row * rows->columns + left);
            __m256 sums[3] = {_mm256_setzero_ps(), _mm256_setzero_ps(), _mm256_setzero_ps()};
            for (size_t i = 0; i < 3 * whole; i += 24) {
                _mm_prefetch(values + 3 * rows->columns + i, _MM_HINT_T0);
                for (size_t j = 0; j < 3; j++)
                    sums[j] = _mm256_fmadd_ps(load_8(values + i + 8 * j),
                                              _mm256_loadu_ps(packed + i + 8 * j), sums[j]);
            }
            Rgb sum = BLACK;
            for (size_t k = 0; k < 8; k++)
                sum += load3((const float *)sums + 3 * k);
            for (size_t k = whole; k < count; k++)
                sum += value_at(values, k) * x[left + k];
            y[row] += rows->scales[row] * sum;
        }
    }
}

AVX2 static void gather(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    if (!m.starts)
        gather_dense(rows, first, end, x, y);
    for (size_t row = first; m.starts && row < end; row++) {
        Rgb sum = BLACK;
        for (size_t k = m.starts[row], stop = m.starts[row + 1]; k < stop; k++)
            sum = _mm_fmadd_ps(value_at(m.values, k), x[m.indices[k]], sum);
        y[row] += m.scales[row] * sum;
    }
}

AVX2 static void scatter(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    for (size_t row = first; row < end; row++) {
        const Rgb factor = m.scales[row] * x[row];
        if ((_mm_movemask_ps(_mm_cmpneq_ps(factor, BLACK)) & 7) == 0)
            continue;
        if (m.starts)
            for (size_t k = m.starts[row], stop = m.starts[row + 1]; k < stop; k++)
                y[m.indices[k]] = _mm_fmadd_ps(value_at(m.values, k), factor, y[m.indices[k]]);
        else
            for (size_t k = 0; k < m.columns; k++)
                y[k] = _mm_fmadd_ps(value_at(m.values, row * m.columns + k), factor, y[k]);
    }
}

const Kernels *avx2_kernels(void) {
    static const Kernels KERNELS = {weighted_sum, weighted_sums, mix, gather, scatter};
    /* Every processor with AVX2 and FMA has F16C too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &KERNELS : NULL;
}

#else

const Kernels *avx2_kernels(void) { return NULL; }

#endif
