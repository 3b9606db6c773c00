/* IEEE half floats, in portable C. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint16_t Half;

#define HALF_LARGEST 65504.0f

/* A half has 5 exponent bits and a float 8, so their exponent biases differ by 112. */
static inline float half_to_float(Half h) {
    const uint32_t magnitude = h & 0x7FFFu, bits = (magnitude << 13) + (112u << 23);
    float normal;
    memcpy(&normal, &bits, sizeof normal);
    const float value = magnitude < 0x400u ? (float)magnitude * 0x1p-24f : normal;
    return h & 0x8000u ? -value : value;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Rounds to nearest, ties to even. Values past the range, and NaN, become the largest half. */
static inline Half float_to_half(float value) {
    const uint32_t sign = float_bits(value) >> 16 & 0x8000u;
    const float magnitude = fabsf(value) < HALF_LARGEST ? fabsf(value) : HALF_LARGEST;
    const uint32_t bits = float_bits(magnitude);
    const uint32_t normal = (bits + 0xFFFu + (bits >> 13 & 1) - (112u << 23)) >> 13;
    /* Floats near 0.5 lie as far apart as subnormal halves do, so the sum rounds as they would. */
    const uint32_t subnormal = float_bits(magnitude + 0.5f) - float_bits(0.5f);
    return (Half)(sign | (magnitude < 0x1p-14f ? subnormal : normal));
}

/* The power of two that brings values up to `peak` near the top of the half range, which leaves
 * the most room for dim ones. Store value / scale. */
static inline float half_scale(float peak) {
    int exponent;
    frexpf(peak, &exponent);
    return peak > 0 ? ldexpf(1, exponent > -110 ? exponent - 15 : -125) : 0;
}
