#include "transport/kernels/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma,f16c")))

typedef __m256 Lanes;
enum { LANES = 8 };
#define SIMD AVX2
#define LANES_OP(name) _mm256_##name##_ps

AVX2 static inline Lanes load_8(const Half *halves) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)halves));
}

AVX2 static inline Lanes load_values(const char *plane, size_t i, size_t size) {
    return size == 1 ? _mm256_cvtepi32_ps(
                           _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)(plane + i))))
                     : load_8((const Half *)plane + i);
}

AVX2 static inline float sum_lanes(Lanes x) {
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

#include "transport/kernels/kernels_products.h"
#include "transport/kernels/kernels_sums.h"

/* Three components at a time, so that nine sums hide each other's latency. */
AVX2 static void mix(const Half *mixes, size_t rank, size_t stride, const float *weights,
                     float *mixed) {
    enum { ROWS = 3 };
    for (size_t first = 0; first < rank; first += ROWS) {
        __m256 sums[ROWS][3] = {0};
        for (size_t light = 0; light < stride; light += 8) {
            _mm_prefetch(mixes + (first + rank) * stride + ROWS * light, _MM_HINT_T1);
#pragma GCC unroll 3
            for (size_t k = 0; k < ROWS; k++) {
                const __m256 row = load_8(mixes + min_size(first + k, rank - 1) * stride + light);
                for (size_t c = 0; c < 3; c++)
                    sums[k][c] = _mm256_fmadd_ps(row, _mm256_loadu_ps(weights + c * stride + light),
                                                 sums[k][c]);
            }
        }
#pragma GCC unroll 3
        for (size_t k = 0; k < ROWS; k++) {
            const __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(sums[k][0], sums[k][1]),
                                                 _mm256_hadd_ps(sums[k][2], sums[k][2]));
            store3(mixed + 3 * min_size(first + k, rank - 1),
                   _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
        }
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

AVX2 static void pack(const float *values, size_t count, float factor, Half *halves) {
    for (size_t i = 0; i < count; i += 8)
        _mm_storeu_si128(
            (__m128i *)(halves + i),
            _mm256_cvtps_ph(factor * _mm256_loadu_ps(values + i), _MM_FROUND_TO_NEAREST_INT));
}

const Kernels *avx2_kernels(void) {
    static const Kernels KERNELS = {
        weighted_sum, weighted_sums, mix,    stream_tile, stream_zeros,   end_streams,
        gather,       scatter,       unpack, pack,        inner_products, add_product};
    /* Every processor with AVX2 and FMA has F16C too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &KERNELS : NULL;
}

#else

const Kernels *avx2_kernels(void) { return NULL; }

#endif
