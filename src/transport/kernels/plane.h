/* Arithmetic on one picture of a tile, in loops that compilers vectorise. */
#pragma once

#include "transport/kernels/kernels.h"

typedef float Plane[TILE_VALUES];

static inline Rgb plane_rgb(const Plane plane, size_t pixel) {
    return (Rgb){plane[pixel], plane[TILE_PIXELS + pixel], plane[2 * (size_t)TILE_PIXELS + pixel]};
}

static inline float inner_product(const float *a, const float *b, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_scaled(float *restrict sum, float factor, const float *restrict values,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

/* The bits of positive floats sort as they do, and compilers vectorise a maximum of integers. */
static inline float largest_magnitude(const float *values, size_t count) {
    int32_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        bits &= INT32_MAX;
        peak = bits > peak ? bits : peak;
    }
    float value;
    memcpy(&value, &peak, sizeof value);
    return value;
}

/* Rounds a plane that is not zero to its stored form, which `bytes` receives. Returns their scale.
 */
static inline float round_plane(float *restrict v, int8_t *restrict bytes) {
    const float scale = largest_magnitude(v, TILE_VALUES) / INT8_MAX, per_scale = 1 / scale;
    for (size_t i = 0; i < TILE_VALUES; i++) {
        const float whole = rintf(v[i] * per_scale);
        bytes[i] = (int8_t)whole;
        v[i] = whole * scale;
    }
    return scale;
}

/* The squared error as PSNR counts it, with both pictures clipped to 0..white. `white` comes from
 * a histogram, and the true one may be a sixteenth higher, so this is an upper bound. */
static inline float clipped_error(const float *exact, const float *found, float white) {
    const float top = white * (17 / 16.0f);
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum += square(clamp_f(exact[i], 0, top) - clamp_f(found[i], 0, top));
    return sum / square(white);
}
