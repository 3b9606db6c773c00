/* Numbers with one lane for each path or pixel. They are the compiler's vector types, so arithmetic
 * and comparison work on them, with scalars too. This file holds all of lumat's intrinsics.
 *
 * Lanes that are not in use may hold anything, NaN included. Every form rounds alike, since there
 * is no approximate reciprocal. The exception is fused(), which the tracer never uses. */
#pragma once

#include "base/math/half.h"
#include "base/math/isa.h"
#include "base/math/vector.h"

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef float Float __attribute__((vector_size(4 * LANES)));
typedef int32_t Int __attribute__((vector_size(4 * LANES)));
typedef uint32_t UInt __attribute__((vector_size(4 * LANES)));
typedef Int Mask; /* -1 or 0, as a comparison gives. */

#define INLINE static inline __attribute__((always_inline))

#define NO_LANES ((Mask){0})
#define ALL_LANES (~NO_LANES)
#define ZERO ((Float){0})

INLINE Float splat(float x) { return x - ZERO; }
INLINE UInt splat_uint(uint32_t x) { return x + (UInt){0}; }
INLINE Float to_float(Int x) { return __builtin_convertvector(x, Float); }
INLINE Int to_int(Float x) { return __builtin_convertvector(x, Int); }

INLINE Float load_floats(const float *values) {
    Float x;
    memcpy(&x, values, sizeof x);
    return x;
}
INLINE UInt load_uints(const uint32_t *values) {
    UInt x;
    memcpy(&x, values, sizeof x);
    return x;
}
INLINE void store_floats(float *values, Float x) { memcpy(values, &x, sizeof x); }
INLINE void store_uints(uint32_t *values, UInt x) { memcpy(values, &x, sizeof x); }

INLINE UInt lane_numbers(void) {
    static const uint32_t NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_uints(NUMBERS);
}
INLINE Mask first_lanes(size_t count) {
    return (Int)lane_numbers() < (int32_t)min_size(count, LANES);
}

INLINE Int select_int(Mask mask, Int a, Int b) { return (mask & a) | (~mask & b); }
INLINE UInt select_uint(Mask mask, UInt a, UInt b) {
    return (UInt)select_int(mask, (Int)a, (Int)b);
}
INLINE Float where(Mask mask, Float a, Float b) { return (Float)select_int(mask, (Int)a, (Int)b); }
INLINE Float only(Mask mask, Float a) { return (Float)(mask & (Int)a); }

#if LANES == 16
#define INTRINSIC(name) _mm512_##name
#elif LANES == 8
#define INTRINSIC(name) _mm256_##name
#elif defined(__SSE2__)
#define INTRINSIC(name) _mm_##name
#endif

#ifdef INTRINSIC
INLINE Float lanes_sqrt(Float x) { return INTRINSIC(sqrt_ps)(x); }
/* If `a` is NaN these give `b`. */
INLINE Float lanes_min(Float a, Float b) { return INTRINSIC(min_ps)(a, b); }
INLINE Float lanes_max(Float a, Float b) { return INTRINSIC(max_ps)(a, b); }
INLINE Float interleave_low(Float a, Float b) { return INTRINSIC(unpacklo_ps)(a, b); }
INLINE Float interleave_high(Float a, Float b) { return INTRINSIC(unpackhi_ps)(a, b); }
#else
INLINE Float lanes_sqrt(Float x) {
#ifdef __aarch64__
    return vsqrtq_f32(x);
#else
    return (Float){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}
INLINE Float lanes_min(Float a, Float b) { return where(a < b, a, b); }
INLINE Float lanes_max(Float a, Float b) { return where(a > b, a, b); }
INLINE Float interleave_low(Float a, Float b) { return (Float){a[0], b[0], a[1], b[1]}; }
INLINE Float interleave_high(Float a, Float b) { return (Float){a[2], b[2], a[3], b[3]}; }
#endif

/* a b + c, with one rounding where the processor can. */
INLINE Float fused(Float a, Float b, Float c) {
#if LANES >= 8
    return INTRINSIC(fmadd_ps)(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

/* The first four halves. */
INLINE Vec3 load_four_halves(const Half *halves) {
#if LANES >= 8
    return _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)halves));
#elif defined(__aarch64__)
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(halves)));
#else
    return (Vec3){half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2]),
                  half_to_float(halves[3])};
#endif
}

INLINE Float load_halves(const Half *halves) {
#if LANES == 16
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)halves));
#elif LANES == 8
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)halves));
#else
    return load_four_halves(halves);
#endif
}

/* They must be within the range of halves. */
INLINE void store_halves(Half *halves, Float x) {
#if LANES >= 8
    const __auto_type packed = INTRINSIC(cvtps_ph)(x, _MM_FROUND_TO_NEAREST_INT);
    memcpy(halves, &packed, sizeof packed);
#elif defined(__aarch64__)
    vst1_u16(halves, vreinterpret_u16_f16(vcvt_f16_f32(x)));
#else
    for (int k = 0; k < LANES; k++)
        halves[k] = float_to_half(x[k]);
#endif
}

INLINE Float load_bytes(const int8_t *bytes) {
#if LANES == 16
    return to_float((Int)_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)bytes)));
#elif LANES == 8
    return to_float((Int)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
#elif defined(__aarch64__)
    int32_t four;
    memcpy(&four, bytes, sizeof four);
    return to_float(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four))))));
#else
    return to_float((Int){bytes[0], bytes[1], bytes[2], bytes[3]});
#endif
}

/* Lanes 4 k to 4 k + 3. */
INLINE Vec3 quad_of(Float x, size_t k) {
    return (Vec3){x[4 * k], x[4 * k + 1], x[4 * k + 2], x[4 * k + 3]};
}

/* Writes four aligned floats past the cache. Other threads see them after end_streams(). */
INLINE void stream_quad(float *values, Vec3 quad) {
#ifdef __SSE2__
    _mm_stream_ps(values, quad);
#else
    memcpy(values, &quad, sizeof quad);
#endif
}

static inline void end_streams(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* Bit k is lane k. */
INLINE uint32_t mask_bits(Mask mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(INTRINSIC)
    return (uint32_t)INTRINSIC(movemask_ps)((Float)mask);
#elif defined(__aarch64__)
    return (uint32_t)vaddvq_s32(mask & (Int){1, 2, 4, 8});
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}
INLINE Mask mask_of_bits(uint32_t bits) { return (splat_uint(bits) >> lane_numbers() & 1) != 0; }
INLINE bool any(Mask mask) { return mask_bits(mask) != 0; }
INLINE int first_lane(Mask mask) { return __builtin_ctz(mask_bits(mask)); }

/* Runs a statement for each bit `k` that is set in a word, or for each lane of a mask. */
#define FOR_BITS(k, word)                                                                          \
    for (uint32_t k##_left = (word), k; k##_left && (k = (uint32_t)__builtin_ctz(k##_left), true); \
         k##_left &= k##_left - 1)
#define FOR_LANES(k, mask) FOR_BITS (k, mask_bits(mask))

/* Runs a statement for each value that `keys` has under a mask. `same` is the lanes that have it.
 */
#define FOR_VALUES(same, keys, mask)                                                               \
    for (Mask same##_left = (mask), same;                                                          \
         any(same##_left) &&                                                                       \
         (same = same##_left & ((keys) == (keys)[first_lane(same##_left)]), 1);                    \
         same##_left &= ~same)

/* values[index] in each lane. Every lane's index must be valid. */
INLINE Float gather(const float *values, Int index) {
#if LANES == 16
    return _mm512_i32gather_ps((__m512i)index, values, 4);
#else
    Float result;
    for (int k = 0; k < LANES; k++)
        result[k] = values[index[k]];
    return result;
#endif
}

INLINE UInt gather_uints(const uint32_t *values, UInt index) {
#if LANES == 16
    return (UInt)_mm512_i32gather_epi32((__m512i)index, values, 4);
#else
    UInt result;
    for (int k = 0; k < LANES; k++)
        result[k] = values[index[k]];
    return result;
#endif
}

/* The four bytes from bytes + offsets[k] on, for each lane k. */
INLINE UInt gather_bytes(const uint8_t *bytes, UInt offsets) {
    uint32_t words[LANES];
    for (int k = 0; k < LANES; k++)
        memcpy(&words[k], bytes + offsets[k], sizeof *words);
    return load_uints(words);
}

/* gather() from a table of 64, which AVX-512 holds in registers. */
INLINE Float gather_of_64(const float *values, Int index) {
#if LANES == 16
    const Float low =
        _mm512_permutex2var_ps(load_floats(values), (__m512i)index, load_floats(values + 16));
    const Float high =
        _mm512_permutex2var_ps(load_floats(values + 32), (__m512i)index, load_floats(values + 48));
    return where(index < 32, low, high);
#else
    return gather(values, index);
#endif
}

/* Rows `k`, k + 4, k + 8 and k + 12, side by side. */
INLINE Float join_rows(const float *values, UInt offsets, int k) {
    const Vec3 first = load_padded(values + offsets[k]);
#if LANES == 16
    Float rows = _mm512_castps128_ps512(first);
    rows = _mm512_insertf32x4(rows, load_padded(values + offsets[k + 4]), 1);
    rows = _mm512_insertf32x4(rows, load_padded(values + offsets[k + 8]), 2);
    return _mm512_insertf32x4(rows, load_padded(values + offsets[k + 12]), 3);
#elif LANES == 8
    return _mm256_set_m128(load_padded(values + offsets[k + 4]), first);
#else
    return first;
#endif
}

typedef struct {
    Float x, y, z, w;
} Float4;

/* Transposes each four lanes of the four numbers. */
INLINE Float4 transposed(Float a, Float b, Float c, Float d) {
    const Float ac_low = interleave_low(a, c), bd_low = interleave_low(b, d),
                ac_high = interleave_high(a, c), bd_high = interleave_high(b, d);
    return (Float4){interleave_low(ac_low, bd_low), interleave_high(ac_low, bd_low),
                    interleave_low(ac_high, bd_high), interleave_high(ac_high, bd_high)};
}

/* Four floats from values + offsets[k] for each lane k: about as quick as one gather(). */
INLINE Float4 gather4(const float *values, UInt offsets) {
    return transposed(join_rows(values, offsets, 0), join_rows(values, offsets, 1),
                      join_rows(values, offsets, 2), join_rows(values, offsets, 3));
}

/* The reverse: quads[index[k]] receives lane k of the four numbers, for each lane of a mask. */
INLINE void scatter4(Vec3 *quads, UInt index, Float4 values, Mask mask) {
    const Float4 rows = transposed(values.x, values.y, values.z, values.w);
    Vec3 own[4][LANES / 4];
    memcpy(own, &rows, sizeof own);
    FOR_LANES (k, mask)
        quads[index[k]] = own[k % 4][k / 4];
}

/* The same four numbers in every four lanes. */
INLINE Float repeat_quad(Vec3 quad) {
#if LANES == 16
    return _mm512_broadcast_f32x4(quad);
#elif LANES == 8
    return _mm256_set_m128(quad, quad);
#else
    return quad;
#endif
}

/* The first four halves, in every four lanes. */
INLINE Float repeat_four_halves(const Half *halves) {
#if LANES == 16
    int64_t four;
    memcpy(&four, halves, sizeof four);
    return _mm512_cvtph_ps(_mm256_set1_epi64x(four));
#else
    return repeat_quad(load_four_halves(halves));
#endif
}

/* Halves are added first, so 16 lanes give what 8 would that each held the sum of two. */
INLINE Vec3 sum_quads(Float x) {
#if LANES == 16
    const __m256 halves = _mm512_castps512_ps256(x) + _mm512_extractf32x8_ps(x, 1);
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
#elif LANES == 8
    return _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
#else
    return x;
#endif
}

INLINE float sum_lanes(Float x) {
    const Vec3 four = sum_quads(x);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

/* The sums of four numbers over their lanes. */
INLINE Vec3 sum_lanes4(Float x, Float y, Float z, Float w) {
    const Float xz = interleave_low(x, z) + interleave_high(x, z),
                yw = interleave_low(y, w) + interleave_high(y, w);
    return sum_quads(interleave_low(xz, yw) + interleave_high(xz, yw));
}

/* Numbers below 1e-38 are very slow on some processors. This makes them 0 on this thread, and
 * returns what restore_denormals() needs. */
INLINE uint32_t flush_denormals(void) {
#ifdef __SSE2__
    const uint32_t state = _mm_getcsr();
    _mm_setcsr(state | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return state;
#else
    return 0;
#endif
}

static inline void restore_denormals(const uint32_t *state) {
#ifdef __SSE2__
    _mm_setcsr(*state);
#else
    (void)state;
#endif
}
