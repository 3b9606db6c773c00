/* Walks that advance together. Their rays go to Embree in packets, and their shading runs in short
 * loops whose turns do not wait for each other. */
#pragma once

#include "base/hot_loop.h"
#include "trace/walk.h"

enum { FLOCK_WALKS = 64 };

typedef struct {
    Walk *items[FLOCK_WALKS];
    size_t count;
} Walks;

typedef struct {
    Walk walks[FLOCK_WALKS];
    Walks live;
    Walks escaped; /* Those that left the scene in the latest advance. */
} Flock;

/* Start the first `count` walks yourself. */
static inline void flock_gather(Flock *flock, size_t count) {
    for (size_t k = 0; k < count; k++)
        flock->live.items[k] = &flock->walks[k];
    flock->live.count = count;
}

static inline size_t flock_index(const Flock *flock, const Walk *walk) {
    return (size_t)(walk - flock->walks);
}

/* next_2d() for each walk. */
void draw_numbers(const Walks *walks, Vec2 numbers[FLOCK_WALKS]);

/* walk_advance() for every live walk. */
void flock_advance(Flock *flock);

/* walk_bounce() for every live walk. */
void flock_bounce(Flock *flock);

/* Light that a walk gets if nothing is in the way. */
typedef struct {
    Rgb light;
    Walk *walk;
} Prospect;

typedef struct {
    Ray rays[FLOCK_WALKS];
    Prospect prospects[FLOCK_WALKS];
    size_t count;
} Shadows;

static inline void shadows_add(Shadows *shadows, Walk *walk, Ray ray, Rgb light) {
    shadows->rays[shadows->count] = ray;
    shadows->prospects[shadows->count++] = (Prospect){light, walk};
}

/* Leaves only the prospects whose rays are clear. */
void shadows_test(const World *world, Shadows *shadows);
