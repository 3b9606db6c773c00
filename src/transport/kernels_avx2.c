#include "transport/kernels.h"

#ifdef __x86_64__

#include "base/limits.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma,f16c")))

/* Such a function is compiled for halves and for bytes: `size` is that of a plane's value. */
#define FOR_BOTH_SIZES AVX2 static inline __attribute__((always_inline))

/* How many bytes ahead of the sum the cache lines are asked for. */
enum { LINE = 64, PREFETCH_AHEAD = 8 * TILE_VALUES, STREAMS = 2 };

AVX2 static inline __m256 load_8(const Half *halves) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)halves));
}

FOR_BOTH_SIZES __m256 load_values(const char *plane, size_t i, size_t size) {
    return size == 1 ? _mm256_cvtepi32_ps(
                           _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)(plane + i))))
                     : load_8((const Half *)plane + i);
}

static inline const char *channel_of(const Planes *planes, size_t plane, size_t c, size_t size) {
    return (const char *)planes->values + (plane * TILE_VALUES + c * TILE_PIXELS) * size;
}

/* sum += weights[k] * planes[k], for STREAMS planes of one channel. */
FOR_BOTH_SIZES void add_planes(const char *const planes[STREAMS], const __m256 weights[STREAMS],
                               size_t size, float *sum) {
#pragma GCC unroll 32
    for (size_t i = 0; i < TILE_PIXELS; i += 8) {
        __m256 total = _mm256_loadu_ps(sum + i);
        for (size_t k = 0; k < STREAMS; k++) {
            if (i * size % LINE == 0)
                _mm_prefetch(planes[k] + PREFETCH_AHEAD + i * size, _MM_HINT_T0);
            total = _mm256_fmadd_ps(weights[k], load_values(planes[k], i, size), total);
        }
        _mm256_storeu_ps(sum + i, total);
    }
}

/* Reads two parts of the tile side by side, which keeps more memory requests in flight than one
 * pass does. The sums stay in the first-level cache. */
FOR_BOTH_SIZES void sum_for_one(const Planes *planes, const float *weights, size_t size,
                                float sum[TILE_VALUES]) {
    uint16_t lit[2 * MAX_LIGHTS];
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
            __m256 factors[STREAMS];
            for (size_t k = 0, at = step; k < STREAMS; k++, at += part) {
                const size_t plane = lit[at < count ? at : step];
                sources[k] = channel_of(planes, plane, c, size);
                factors[k] =
                    _mm256_set1_ps(at < count ? weights[3 * plane + c] * planes->scales[plane] : 0);
            }
            add_planes(sources, factors, size, sum + c * TILE_PIXELS);
        }
}

AVX2 static void weighted_sum(const Planes *planes, const float *weights, float sum[TILE_VALUES]) {
    if (planes->are_bytes)
        sum_for_one(planes, weights, 1, sum);
    else
        sum_for_one(planes, weights, sizeof(Half), sum);
}

/* A block of planes is small enough that one channel of it stays in the first-level cache. */
enum { BLOCK_PLANES = 32, BLOCK_VALUES = 16 };

typedef struct {
    size_t count;
    const char *planes[BLOCK_PLANES];
    float factors[BLOCK_PLANES][FRAMES_AT_ONCE];
} Block;

/* Twelve sums stay in registers while the planes pass. */
FOR_BOTH_SIZES void add_block(const Block *block, bool first, size_t size, float *sums) {
    for (size_t i = 0; i < TILE_PIXELS; i += BLOCK_VALUES) {
        __m256 low[FRAMES_AT_ONCE], high[FRAMES_AT_ONCE];
#pragma GCC unroll 6
        for (size_t f = 0; f < FRAMES_AT_ONCE; f++) {
            low[f] = first ? _mm256_setzero_ps() : _mm256_loadu_ps(sums + f * TILE_VALUES + i);
            high[f] = first ? _mm256_setzero_ps() : _mm256_loadu_ps(sums + f * TILE_VALUES + i + 8);
        }
        for (size_t k = 0; k < block->count; k++) {
            const __m256 a = load_values(block->planes[k], i, size),
                         b = load_values(block->planes[k], i + 8, size);
            _mm_prefetch(block->planes[k] + (TILE_PIXELS + i) * size, _MM_HINT_T1);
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

AVX2 static void weighted_sums(const Planes *planes, const float *weights, float *sums) {
    if (planes->are_bytes)
        sum_for_several(planes, weights, 1, sums);
    else
        sum_for_several(planes, weights, sizeof(Half), sums);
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

AVX2 static void stream_tile(const float *sum, const Half *alpha, float least, float *pixels,
                             size_t stride) {
    const __m256 floor = _mm256_set1_ps(least);
    for (size_t i = 0; i < TILE_PIXELS; i += 8) {
        __m256 rgb[3];
        for (size_t c = 0; c < 3; c++)
            rgb[c] = _mm256_max_ps(_mm256_loadu_ps(sum + c * TILE_PIXELS + i), floor);
        const __m256 a = load_8(alpha + i);
        const __m256 rg[] = {_mm256_unpacklo_ps(rgb[0], rgb[1]),
                             _mm256_unpackhi_ps(rgb[0], rgb[1])};
        const __m256 ba[] = {_mm256_unpacklo_ps(rgb[2], a), _mm256_unpackhi_ps(rgb[2], a)};
        /* pairs[k] has pixels k and k + 4. */
        const __m256 pairs[] = {
            _mm256_shuffle_ps(rg[0], ba[0], 0x44), _mm256_shuffle_ps(rg[0], ba[0], 0xEE),
            _mm256_shuffle_ps(rg[1], ba[1], 0x44), _mm256_shuffle_ps(rg[1], ba[1], 0xEE)};
        float *to = pixels + i / TILE_SIDE * stride + i % TILE_SIDE * 4;
        _mm256_stream_ps(to, _mm256_permute2f128_ps(pairs[0], pairs[1], 0x20));
        _mm256_stream_ps(to + 8, _mm256_permute2f128_ps(pairs[2], pairs[3], 0x20));
        _mm256_stream_ps(to + 16, _mm256_permute2f128_ps(pairs[0], pairs[1], 0x31));
        _mm256_stream_ps(to + 24, _mm256_permute2f128_ps(pairs[2], pairs[3], 0x31));
    }
}

AVX2 static void stream_zeros(float *values, size_t count) {
    for (size_t i = 0; i < count; i += 8)
        _mm256_stream_ps(values + i, _mm256_setzero_ps());
}

AVX2 static void end_streams(void) { _mm_sfence(); }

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
    static const Kernels KERNELS = {weighted_sum, weighted_sums, mix,    stream_tile,
                                    stream_zeros, end_streams,   gather, scatter};
    /* Every processor with AVX2 and FMA has F16C too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &KERNELS : NULL;
}

#else

const Kernels *avx2_kernels(void) { return NULL; }

#endif
