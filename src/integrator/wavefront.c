#include "integrator/wavefront.h"

void draw_numbers(const Paths *paths, Vec2 numbers[WAVEFRONT_PATHS]) {
    enum { LANES = 8 };
    for (size_t first = 0; first < paths->count; first += LANES) {
        Sampler samplers[LANES];
        for (size_t k = 0; k < LANES; k++)
            samplers[k] = paths->items[min_size(first + k, paths->count - 1)]->sampler;
#pragma omp simd
        for (size_t k = 0; k < LANES; k++) {
            const Vec2 u = next_2d(&samplers[k]);
            numbers[first + k].x = u.x, numbers[first + k].y = u.y;
        }
        for (size_t k = 0; k < min_size(LANES, paths->count - first); k++)
            paths->items[first + k]->sampler = samplers[k];
    }
}

void wavefront_advance(Wavefront *wavefront) {
    Paths *live = &wavefront->live, *escaped = &wavefront->escaped;
    escaped->count = 0;
    if (live->count == 0)
        return;
    const World *world = live->items[0]->world;
    const Ray *rays[WAVEFRONT_PATHS];
    Hit hits[WAVEFRONT_PATHS];
    for (size_t k = 0; k < live->count; k++)
        rays[k] = &live->items[k]->ray;
    first_hits(world, rays, live->count, hits);

    size_t count = 0;
    for (size_t k = 0; k < live->count; k++) {
        Path *path = live->items[k];
        const bool hit = hits[k].shape != NO_SHAPE;
        hits[count] = hits[k];
        live->items[count] = escaped->items[escaped->count] = path;
        count += hit;
        escaped->count += !hit;
    }
    live->count = count;
    for (size_t k = 0; k < count; k++)
        point_of_hit(world, &live->items[k]->ray, &hits[k], &live->items[k]->point);
    for (size_t k = 0; k < count; k++)
        path_arrive(live->items[k]);
}

void wavefront_bounce(Wavefront *wavefront) {
    Paths *live = &wavefront->live;
    Vec2 numbers[WAVEFRONT_PATHS];
    bool goes_on[WAVEFRONT_PATHS];
    draw_numbers(live, numbers);
    for (size_t k = 0; k < live->count; k++)
        goes_on[k] = bsdf_sample(&live->items[k]->bsdf, numbers[k], &live->items[k]->bounce);
    draw_numbers(live, numbers);
    size_t count = 0;
    for (size_t k = 0; k < live->count; k++) {
        Path *path = live->items[count] = live->items[k];
        count += goes_on[k] && path_leave(path, numbers[k].x);
    }
    live->count = count;
}

void shadows_test(const World *world, Shadows *shadows) {
    bool blocked[WAVEFRONT_PATHS];
    are_blocked(world, shadows->rays, shadows->count, blocked);
    size_t count = 0;
    for (size_t k = 0; k < shadows->count; k++) {
        shadows->samples[count] = shadows->samples[k];
        count += !blocked[k];
    }
    shadows->count = count;
}
