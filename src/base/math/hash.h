/* Numbers that look random, from a hash. */
#pragma once

#include "base/math/vector.h"

#include <stdint.h>

/* SplitMix64's finaliser. */
static inline uint64_t mix_bits(uint64_t v) {
    v = (v ^ v >> 30) * 0xBF58476D1CE4E5B9u;
    v = (v ^ v >> 27) * 0x94D049BB133111EBu;
    return v ^ v >> 31;
}

/* From 0 to just below 1. */
static inline float unit_float(uint32_t bits) { return (float)(int32_t)(bits >> 8) * 0x1p-24f; }
