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

/* The fourth lane takes the next value's red, and is never used. */
AVX2 static inline Rgb value_at(const Half *values, size_t k) {
    return _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)(values + 3 * k)));
}

AVX2 static Rgb gather(const Run *run, const Rgb *x) {
    const Half *values = run->values;
    const uint32_t *indices = run->indices;
    Rgb sums[4] = {BLACK, BLACK, BLACK, BLACK}; /* Four chains hide the latency of one. */
    size_t k = 0;
    for (; k + 4 <= run->count; k += 4)
        for (size_t j = 0; j < 4; j++)
            sums[j] =
                _mm_fmadd_ps(value_at(values, k + j), x[indices ? indices[k + j] : k + j], sums[j]);
    Rgb sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; k < run->count; k++)
        sum = _mm_fmadd_ps(value_at(values, k), x[indices ? indices[k] : k], sum);
    return sum;
}

AVX2 static void scatter(const Run *run, Rgb x, Rgb *y) {
    const Run row = *run;
    for (size_t k = 0; k < row.count; k++) {
        Rgb *target = &y[row.indices ? row.indices[k] : k];
        *target = _mm_fmadd_ps(value_at(row.values, k), x, *target);
    }
}

const Kernels *avx2_kernels(void) {
    static const Kernels KERNELS = {weighted_sum, gather, scatter};
    /* Every processor with AVX2 and FMA has F16C too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &KERNELS : NULL;
}

#else

const Kernels *avx2_kernels(void) { return NULL; }

#endif
