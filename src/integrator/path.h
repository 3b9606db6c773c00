/* A path that grows from a camera or a projector, one vertex at a time. */
#pragma once

#include "base/sampler.h"
#include "bsdf/bsdf.h"
#include "integrator/rays.h"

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
} Path;

/* From a random place in the pixel. */
static inline void path_start(Path *path, const World *world, const Pinhole *device, size_t pixel,
                              Sampler sampler, bool adjoint) {
    const uint32_t width = device->size.width;
    path->world = world;
    path->device = device;
    path->sampler = sampler;
    path->adjoint = adjoint;
    path->film =
        point_in_pixel((uint32_t)pixel % width, (uint32_t)pixel / width, next_2d(&path->sampler));
    const Vec3 direction = pinhole_direction(device, path->film);
    const float per_depth = 1 / dot(direction, device->axes.n);
    path->ray =
        (Ray){device->position, direction, device->near * per_depth, device->far * per_depth};
    path->beta = WHITE;
    path->index = 1;
    path->vertices = 0;
    path->bounce.pdf = INFINITY;
}

/* Makes `point` the next vertex. */
static inline void path_arrive(Path *path) {
    path->vertices++;
    bsdf_at(path->world, &path->point, -path->ray.direction, path->adjoint, &path->bsdf);
}

/* Follows the ray to the next vertex. False if it leaves the scene. */
static inline bool path_advance(Path *path) {
    if (!first_hit(path->world, &path->ray, &path->point))
        return false;
    path_arrive(path);
    return true;
}

/* The chance that a path goes on. Dim ones play Russian roulette, and so do very long ones. */
static inline float survival(const Path *path) {
    if (path->vertices < 2)
        return 1;
    const float strength = largest(path->beta) * (path->adjoint ? 1 : square(path->index));
    return min_f(3 * strength, path->vertices < 64 ? 1 : 0.95f);
}

/* Makes `bounce` the next ray. False if `u` ends the path. */
static inline bool path_leave(Path *path, float u) {
    path->beta *= path->bounce.weight;
    path->index *= path->bounce.eta;
    path->ray = ray_from(&path->point, path->bounce.direction, INFINITY);
    const float chance = survival(path);
    path->beta /= chance;
    return u < chance;
}

/* Chooses the next ray. False if the path ends. */
static inline bool path_bounce(Path *path) {
    return bsdf_sample(&path->bsdf, next_2d(&path->sampler), &path->bounce) &&
           path_leave(path, next_2d(&path->sampler).x);
}
