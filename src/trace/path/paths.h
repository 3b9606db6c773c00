/* Paths in lanes. */
#pragma once

#include "trace/accel/rays.h"
#include "trace/path/sampler.h"

/* Every field has one word for each lane, so that a path can be moved word by word. */
typedef struct {
    Spectrum beta; /* Throughput up to the vertex. */
    Float eta;     /* The index of refraction along the ray, over that at the device. */
    Float pdf;     /* Of the ray's direction. Infinite at the start, and after a delta lobe. */
    Sampler sampler;
    UInt slot;        /* Where in its wavefront the path began. */
    UInt medium;      /* That the ray is in, as a Shape counts them. */
    Float payload[4]; /* The consumer's own, from 0. */
    Hits hit;
    Rays ray; /* The segment that leads to the vertex. Its range is not kept past the hit. */
} Paths;

enum {
    PATH_WORDS = offsetof(Paths, ray.near) / sizeof(UInt),
    HIT_WORDS = sizeof(Hits) / sizeof(UInt)
};

/* These work on the first `words` of any such struct. */

typedef uint32_t Word __attribute__((may_alias));
typedef UInt Words __attribute__((may_alias));

INLINE void copy_lane(void *to, size_t to_lane, const void *from, size_t from_lane, size_t words) {
#pragma GCC unroll 32
    for (size_t word = 0; word < words; word++)
        ((Word *)to)[word * LANES + to_lane] = ((const Word *)from)[word * LANES + from_lane];
}

INLINE void merge_lanes(void *to, const void *from, Mask lanes, size_t words) {
    for (size_t word = 0; word < words; word++)
        ((Words *)to)[word] = select_uint(lanes, ((const Words *)from)[word], ((Words *)to)[word]);
}

/* Spare lanes repeat a live one, so that they name a shape and hold plain numbers. */
INLINE void pad_lanes(void *values, Mask live, size_t words) {
    const int k = first_lane(live);
    for (Words *word = values; word < (Words *)values + words; word++)
        *word = select_uint(live, *word, splat_uint((*word)[k]));
}

INLINE void paths_pad(Paths *paths, Mask live) { pad_lanes(paths, live, PATH_WORDS); }

/* Hits whose distances differ by less than this share are on one surface. */
#define SAME_DISTANCE 0x1p-18f

/* The distance at which a ray is clear of a surface that it has hit. */
INLINE Float just_past(Float distance) { return distance * (1 + SAME_DISTANCE); }
