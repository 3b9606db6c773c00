/* A path that grows from a camera or a projector, one vertex at a time. */
#pragma once

#include "trace/bsdf.h"
#include "trace/rays.h"
#include "trace/sampler.h"

typedef struct {
    const World *world;
    const Pinhole *device;
    Sampler sampler;
    bool adjoint;
    Vec2 film;

    Ray ray;          /* The segment that leads to the vertex. */
    Rgb beta;         /* Throughput up to the vertex. */
    float index;      /* Of refraction along the ray, over that at the device. */
    int32_t vertices; /* So far, which is also the number of segments. */
    SurfacePoint point;
    Bsdf bsdf;
    Bounce bounce; /* The latest. Before the first, its pdf is infinite. */
} Walk;

/* From a random place in the pixel. */
static inline void walk_start(Walk *walk, const World *world, const Pinhole *device, size_t pixel,
                              Sampler sampler, bool adjoint) {
    const uint32_t width = device->size.width;
    walk->world = world;
    walk->device = device;
    walk->sampler = sampler;
    walk->adjoint = adjoint;
    walk->film =
        point_in_pixel((uint32_t)pixel % width, (uint32_t)pixel / width, next_2d(&walk->sampler));
    const Vec3 direction = pinhole_direction(device, walk->film);
    const float per_depth = 1 / dot(direction, device->axes.n);
    walk->ray =
        (Ray){device->position, direction, device->near * per_depth, device->far * per_depth};
    walk->beta = WHITE;
    walk->index = 1;
    walk->vertices = 0;
    walk->bounce.pdf = INFINITY;
}

/* Makes `point` the next vertex. */
static inline void walk_arrive(Walk *walk) {
    walk->vertices++;
    bsdf_at(walk->world, &walk->point, -walk->ray.direction, walk->adjoint, &walk->bsdf);
}

/* Follows the ray to the next vertex. False if it leaves the scene. */
static inline bool walk_advance(Walk *walk) {
    if (!first_hit(walk->world, &walk->ray, &walk->point))
        return false;
    walk_arrive(walk);
    return true;
}

/* The chance that a path goes on. Dim ones play Russian roulette, and so do very long ones. */
static inline float survival(const Walk *walk) {
    if (walk->vertices < 2)
        return 1;
    const float strength = largest(walk->beta) * (walk->adjoint ? 1 : square(walk->index));
    return min_f(3 * strength, walk->vertices < 64 ? 1 : 0.95f);
}

/* Makes `bounce` the next ray. False if `u` ends the path. */
static inline bool walk_leave(Walk *walk, float u) {
    walk->beta *= walk->bounce.weight;
    walk->index *= walk->bounce.eta;
    walk->ray = ray_from(&walk->point, walk->bounce.direction, INFINITY);
    const float chance = survival(walk);
    walk->beta /= chance;
    return u < chance;
}

/* Chooses the next ray. False if the path ends. */
static inline bool walk_bounce(Walk *walk) {
    return bsdf_sample(&walk->bsdf, next_2d(&walk->sampler), &walk->bounce) &&
           walk_leave(walk, next_2d(&walk->sampler).x);
}
