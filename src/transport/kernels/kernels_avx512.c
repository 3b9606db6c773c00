/* Only the weighted sums and the dense products gain from wider vectors. */
#include "transport/kernels/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef __m512 Lanes;
enum { LANES = 16 };
#define SIMD __attribute__((target("avx512f")))
#define LANES_OP(name) _mm512_##name##_ps

SIMD static inline Lanes load_values(const char *plane, size_t i, size_t size) {
    return size == 1 ? _mm512_cvtepi32_ps(
                           _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)(plane + i))))
                     : _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)(plane + 2 * i)));
}

/* In the order of the AVX2 form, once the two halves are added. */
SIMD static inline float sum_lanes(Lanes x) {
    const __m128 four = (_mm512_extractf32x4_ps(x, 0) + _mm512_extractf32x4_ps(x, 2)) +
                        (_mm512_extractf32x4_ps(x, 1) + _mm512_extractf32x4_ps(x, 3));
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

#include "transport/kernels/kernels_products.h"
#include "transport/kernels/kernels_sums.h"

bool widen_kernels(Kernels *kernels) {
    if (!__builtin_cpu_supports("avx512f"))
        return false;
    kernels->weighted_sum = weighted_sum;
    kernels->weighted_sums = weighted_sums;
    kernels->unpack = unpack;
    kernels->inner_products = inner_products;
    kernels->add_product = add_product;
    return true;
}

#else

bool widen_kernels(Kernels *kernels) {
    (void)kernels;
    return false;
}

#endif
