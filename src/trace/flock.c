#include "trace/flock.h"

void draw_numbers(const Walks *walks, Vec2 numbers[FLOCK_WALKS]) {
    enum { LANES = 8 };
    for (size_t first = 0; first < walks->count; first += LANES) {
        Sampler samplers[LANES];
        for (size_t k = 0; k < LANES; k++)
            samplers[k] = walks->items[min_size(first + k, walks->count - 1)]->sampler;
#pragma omp simd
        for (size_t k = 0; k < LANES; k++) {
            const Vec2 u = next_2d(&samplers[k]);
            numbers[first + k].x = u.x, numbers[first + k].y = u.y;
        }
        for (size_t k = 0; k < min_size(LANES, walks->count - first); k++)
            walks->items[first + k]->sampler = samplers[k];
    }
}

void flock_advance(Flock *flock) {
    Walks *live = &flock->live, *escaped = &flock->escaped;
    escaped->count = 0;
    if (live->count == 0)
        return;
    const World *world = live->items[0]->world;
    const Ray *rays[FLOCK_WALKS];
    Hit hits[FLOCK_WALKS];
    for (size_t k = 0; k < live->count; k++)
        rays[k] = &live->items[k]->ray;
    first_hits(world, rays, live->count, hits);

    size_t count = 0;
    for (size_t k = 0; k < live->count; k++) {
        Walk *walk = live->items[k];
        const bool hit = hits[k].shape != NO_SHAPE;
        hits[count] = hits[k];
        live->items[count] = escaped->items[escaped->count] = walk;
        count += hit;
        escaped->count += !hit;
    }
    live->count = count;
    for (size_t k = 0; k < count; k++)
        point_of_hit(world, &live->items[k]->ray, &hits[k], &live->items[k]->point);
    for (size_t k = 0; k < count; k++)
        walk_arrive(live->items[k]);
}

void flock_bounce(Flock *flock) {
    Walks *live = &flock->live;
    Vec2 numbers[FLOCK_WALKS];
    bool goes_on[FLOCK_WALKS];
    draw_numbers(live, numbers);
    for (size_t k = 0; k < live->count; k++)
        goes_on[k] = bsdf_sample(&live->items[k]->bsdf, numbers[k], &live->items[k]->bounce);
    draw_numbers(live, numbers);
    size_t count = 0;
    for (size_t k = 0; k < live->count; k++) {
        Walk *walk = live->items[count] = live->items[k];
        count += goes_on[k] && walk_leave(walk, numbers[k].x);
    }
    live->count = count;
}

void shadows_test(const World *world, Shadows *shadows) {
    bool blocked[FLOCK_WALKS];
    are_blocked(world, shadows->rays, shadows->count, blocked);
    size_t count = 0;
    for (size_t k = 0; k < shadows->count; k++) {
        shadows->prospects[count] = shadows->prospects[k];
        count += !blocked[k];
    }
    shadows->count = count;
}
