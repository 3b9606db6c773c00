/* Low-discrepancy numbers that depend on the seed, the pixel and the sample alone.
 * Each pair is a shuffled, Owen-scrambled 2D Sobol point (Burley 2020). */
#pragma once

#include "base/vector.h"

#include <stdint.h>

typedef struct {
    uint32_t state;
    uint32_t reversed_sample;
} Sampler;

/* Paths for different purposes draw different numbers. */
typedef enum { STREAM_CAMERA, STREAM_PROJECTOR, STREAM_GBUFFER } Stream;

static inline uint32_t reverse_bits(uint32_t v) {
    v = (v & 0x55555555u) << 1 | (v >> 1 & 0x55555555u);
    v = (v & 0x33333333u) << 2 | (v >> 2 & 0x33333333u);
    v = (v & 0x0F0F0F0Fu) << 4 | (v >> 4 & 0x0F0F0F0Fu);
    return __builtin_bswap32(v);
}

/* SplitMix64's finaliser. */
static inline uint64_t mix_bits(uint64_t v) {
    v = (v ^ v >> 30) * 0xBF58476D1CE4E5B9u;
    v = (v ^ v >> 27) * 0x94D049BB133111EBu;
    return v ^ v >> 31;
}

/* Flips each bit by a hash of the bits below it (Laine and Karras 2011, Vegdahl's constants). */
static inline uint32_t scramble(uint32_t v, uint32_t key) {
    v ^= v * 0x3D20ADEAu;
    v = (v + key) * (key >> 16 | 1);
    v ^= v * 0x05526C56u;
    return v ^ v * 0x53A22864u;
}

/* Sobol's second dimension multiplies the bits by Pascal's triangle, modulo 2. */
static inline uint32_t pascal_product(uint32_t v) {
    v ^= v >> 1 & 0x55555555u;
    v ^= v >> 2 & 0x33333333u;
    v ^= v >> 4 & 0x0F0F0F0Fu;
    v ^= v >> 8 & 0x00FF00FFu;
    return v ^ v >> 16;
}

static inline float unit_float(uint32_t bits) { return (float)(int32_t)(bits >> 8) * 0x1p-24f; }

static inline Sampler sampler_at(uint32_t seed, Stream stream, size_t pixel, uint32_t sample) {
    return (Sampler){(uint32_t)mix_bits(mix_bits((uint64_t)seed << 8 | stream) + pixel),
                     reverse_bits(sample)};
}

/* All in 32 bits, so that a loop over many samplers becomes SIMD code. */
static inline uint32_t next_key(Sampler *sampler) {
    uint32_t v = sampler->state += 0x9E3779B9u;
    v = (v ^ v >> 16) * 0x21F0AAADu;
    v = (v ^ v >> 15) * 0x735A2D97u;
    return v ^ v >> 15;
}

static inline Vec2 next_2d(Sampler *sampler) {
    const uint32_t index = reverse_bits(scramble(sampler->reversed_sample, next_key(sampler)));
    const uint32_t x = scramble(index, next_key(sampler));
    const uint32_t y = scramble(pascal_product(index), next_key(sampler));
    return (Vec2){unit_float(reverse_bits(x)), unit_float(reverse_bits(y))};
}

#define BELOW_ONE 0x1.fffffep-1f

/* True with this probability. `*u` is stretched to be uniform again. */
static inline bool choose(float probability, float *u) {
    const bool chosen = *u < probability;
    *u = min_f(chosen ? *u / probability : (*u - probability) / (1 - probability), BELOW_ONE);
    return chosen;
}

/* A uniform place in a pixel. It stays inside after rounding. */
static inline Vec2 point_in_pixel(uint32_t x, uint32_t y, Vec2 u) {
    return (Vec2){min_f((float)x + u.x, (float)(x + 1) * BELOW_ONE),
                  min_f((float)y + u.y, (float)(y + 1) * BELOW_ONE)};
}
