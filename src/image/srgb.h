/* The sRGB transfer curve. */
#pragma once

#include "base/math/vector.h"

#include <stdint.h>

static inline float srgb_to_linear(float code) {
    return code <= 0.04045f ? code / 12.92f : powf((code + 0.055f) / 1.055f, 2.4f);
}

static inline uint8_t unit_to_byte(float value) {
    return (uint8_t)lrintf(clamp_f(value, 0, 1) * 255);
}

static inline float linear_to_srgb(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}
