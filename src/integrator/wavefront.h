/* Paths that advance together. Their rays go to Embree in packets, and their shading runs in short
 * loops whose turns do not wait for each other. */
#pragma once

#include "base/hot_loop.h"
#include "integrator/path.h"

enum { WAVEFRONT_PATHS = 64 };

typedef struct {
    Path *items[WAVEFRONT_PATHS];
    size_t count;
} Paths;

typedef struct {
    Path paths[WAVEFRONT_PATHS];
    Paths live;
    Paths escaped; /* Those that left the scene in the latest advance. */
} Wavefront;

/* Start the first `count` paths yourself. */
static inline void wavefront_gather(Wavefront *wavefront, size_t count) {
    for (size_t k = 0; k < count; k++)
        wavefront->live.items[k] = &wavefront->paths[k];
    wavefront->live.count = count;
}

static inline size_t wavefront_index(const Wavefront *wavefront, const Path *path) {
    return (size_t)(path - wavefront->paths);
}

/* next_2d() for each path. */
void draw_numbers(const Paths *paths, Vec2 numbers[WAVEFRONT_PATHS]);

/* path_advance() for every live path. */
void wavefront_advance(Wavefront *wavefront);

/* path_bounce() for every live path. */
void wavefront_bounce(Wavefront *wavefront);

/* Light that a path gets if nothing is in the way. */
typedef struct {
    Rgb light;
    Path *path;
} ShadowRay;

typedef struct {
    Ray rays[WAVEFRONT_PATHS];
    ShadowRay samples[WAVEFRONT_PATHS];
    size_t count;
} Shadows;

static inline void shadows_add(Shadows *shadows, Path *path, Ray ray, Rgb light) {
    shadows->rays[shadows->count] = ray;
    shadows->samples[shadows->count++] = (ShadowRay){light, path};
}

/* Leaves only the samples whose rays are clear. */
void shadows_test(const World *world, Shadows *shadows);
