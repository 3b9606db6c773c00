/* Low-discrepancy numbers that depend on the seed, the pixel and the sample alone.
 * Each pair is a shuffled, Owen-scrambled 2D Sobol point (Burley 2020). */
#pragma once

#include "base/math/hash.h"
#include "base/math/lanes_math.h"

typedef struct {
    UInt state;
    UInt reversed_sample;
} Sampler;

/* Paths for different purposes draw different numbers. */
typedef enum {
    STREAM_CAMERA,
    STREAM_PROJECTOR,
    STREAM_GBUFFER,
    STREAM_DOME,
    STREAM_MIRRORS
} Stream;

static inline uint32_t pixel_seed(uint32_t seed, Stream stream, size_t pixel) {
    return (uint32_t)mix_bits(mix_bits((uint64_t)seed << 8 | stream) + pixel);
}

INLINE UInt reverse_bits(UInt v) {
    v = (v & 0x55555555u) << 1 | (v >> 1 & 0x55555555u);
    v = (v & 0x33333333u) << 2 | (v >> 2 & 0x33333333u);
    v = (v & 0x0F0F0F0Fu) << 4 | (v >> 4 & 0x0F0F0F0Fu);
    v = (v & 0x00FF00FFu) << 8 | (v >> 8 & 0x00FF00FFu);
    return v << 16 | v >> 16;
}

INLINE Sampler sampler_at(UInt pixel_seeds, UInt sample) {
    return (Sampler){pixel_seeds, reverse_bits(sample)};
}

/* Flips each bit by a hash of the bits below it (Laine and Karras 2011, Vegdahl's constants). */
INLINE UInt scramble(UInt v, UInt key) {
    v ^= v * 0x3D20ADEAu;
    v = (v + key) * (key >> 16 | 1);
    v ^= v * 0x05526C56u;
    return v ^ v * 0x53A22864u;
}

/* Sobol's second dimension multiplies the bits by Pascal's triangle, modulo 2. */
INLINE UInt pascal_product(UInt v) {
    v ^= v >> 1 & 0x55555555u;
    v ^= v >> 2 & 0x33333333u;
    v ^= v >> 4 & 0x0F0F0F0Fu;
    v ^= v >> 8 & 0x00FF00FFu;
    return v ^ v >> 16;
}

INLINE UInt next_key(Sampler *sampler) {
    UInt v = sampler->state += 0x9E3779B9u;
    v = (v ^ v >> 16) * 0x21F0AAADu;
    v = (v ^ v >> 15) * 0x735A2D97u;
    return v ^ v >> 15;
}

INLINE UInt next_index(Sampler *sampler) {
    return reverse_bits(scramble(sampler->reversed_sample, next_key(sampler)));
}

INLINE Float next_coordinate(Sampler *sampler, UInt reversed) {
    return to_float((Int)(reverse_bits(scramble(reversed, next_key(sampler))) >> 8)) * 0x1p-24f;
}

INLINE Float next_1d(Sampler *sampler) { return next_coordinate(sampler, next_index(sampler)); }

INLINE Point2 next_2d(Sampler *sampler) {
    const UInt index = next_index(sampler);
    const Float x = next_coordinate(sampler, index);
    return (Point2){x, next_coordinate(sampler, pascal_product(index))};
}

/* next_2d() for some lanes. A path's numbers must not depend on which others share its packet. */
INLINE Point2 next_2d_of(Sampler *sampler, Mask lanes) {
    const UInt before = sampler->state;
    const Point2 u = next_2d(sampler);
    sampler->state = select_uint(lanes, sampler->state, before);
    return u;
}

/* For a path that draws 2^log2_count numbers for one purpose: the sampler of its k-th. All paths'
 * numbers together are then still one net. */
INLINE Sampler split(Sampler sampler, uint32_t k, uint32_t log2_count) {
    return (Sampler){sampler.state,
                     sampler.reversed_sample >> log2_count | reverse_bits(splat_uint(k))};
}

/* A uniform place in a pixel. It stays inside after rounding. */
INLINE Point2 point_in_pixel(Float x, Float y, Point2 u) {
    return (Point2){lanes_min(x + u.x, (x + 1) * BELOW_ONE),
                    lanes_min(y + u.y, (y + 1) * BELOW_ONE)};
}
