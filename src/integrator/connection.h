/* Light between two pinhole devices.
 *
 * A path between them can be found in two ways: from either, with its last vertex connected to the
 * other. Only the path from a device gets through glass or off a mirror next to it. Where both can,
 * multiple importance sampling shares the path between them. The weights look at its two end
 * vertices alone, which is where the two ways differ most. */
#pragma once

#include "integrator/vertex.h"

/* The payload that holds how readily the path's start is found from its own device. */
enum { START_DENSITY };

/* A vertex, as a device sees it. */
typedef struct {
    Mask valid; /* Light can pass, unless the shadow ray is blocked. */
    Point2 film;
    UInt pixel;
    Spectrum value;   /* beta f cos / (d^2 cos^3): times an intensity on axis, it is a radiance. */
    Float density;    /* Of first vertices per unit area here, at one path per pixel. */
    Float peakedness; /* Set past the first vertex. */
} Connection;

/* 1 / (d^2 cos^3) for a point at this distance, and this depth along the device's axis. */
INLINE Float falloff(Float distance, Float depth) { return distance / depth / (depth * depth); }

/* False if no lane is valid. */
INLINE bool connect_to(const Vertex *v, const Pinhole *device, Connection *c) {
    const Basis axes = basis_splat(&device->axes);
    const Vector offset = v_sub(v->surface.position, v_splat(device->position));
    const Vector local = v_to_local(&axes, offset);
    const Float pixels_per_unit = 1 / (local.z * device->pitch);
    const Float x = device->centre.x - local.x * pixels_per_unit,
                y = device->centre.y - local.y * pixels_per_unit;
    c->valid = v->active & (local.z > device->near) & (local.z < device->far) & (x >= 0) &
               (y >= 0) & (x < (float)device->size.width) & (y < (float)device->size.height);
    if (!(v->flags & BSDF_CONTINUOUS) || !any(c->valid))
        return false;
    c->film = (Point2){only(c->valid, x), only(c->valid, y)};
    c->pixel = (UInt)to_int(c->film.y) * device->size.width + (UInt)to_int(c->film.x);

    const Float distance = v_length(offset), spread = falloff(distance, local.z);
    const Vector direction = v_scale(offset, -1 / distance);
    const Scattering scattering = vertex_eval(v, direction);
    c->value = v_scale(v_mul(v->paths->beta, scattering.value), spread);
    c->density = lanes_abs(v_dot(direction, v->surface.geometric)) * spread / pixel_area(device);
    c->peakedness = v->depth > 1 ? peakedness(v, scattering.f) : splat(1);
    c->valid &= has_light(c->value);
    return any(c->valid);
}

/* The lanes of a mask that the device sees. Nothing before its near plane casts a shadow. */
INLINE Mask seen_by(const World *world, const Vertex *v, const Pinhole *device, Mask lanes) {
    Rays rays = spawn_ray_to(&v->surface, v_splat(device->position));
    if (device->near > 0)
        rays.far *= at_least(1 + device->near / v_dot(rays.direction, v_splat(device->axes.n)), 0);
    return rays_unoccluded(world, &rays, lanes, v->depth == 1 ? COHERENT : INCOHERENT);
}

/* Call this at every vertex, before connection_weight(). */
INLINE void note_start(Vertex *v, const Pinhole *device, Float paths_per_pixel) {
    if (v->depth > 1)
        return;
    const Vector offset = v_sub(v->surface.position, v_splat(device->position));
    const Float spread = falloff(v_length(offset), v_dot(offset, v_splat(device->axes.n)));
    v->paths->payload[START_DENSITY] =
        paths_per_pixel * v->cos_geometric * spread / pixel_area(device);
}

/* And this at every bounce. It fits PathJob.on_bounce. */
static inline void note_bounce(void *unused, Vertex *v, const Bounce *bounce) {
    (void)unused;
    if (v->depth == 1)
        v->paths->payload[START_DENSITY] *= peakedness(v, bounce->f);
}

/* The share of the connected path that counts for this one. */
INLINE Float connection_weight(const Vertex *v, const Connection *c, Float other_paths_per_pixel) {
    return power_heuristic(v->paths->payload[START_DENSITY],
                           other_paths_per_pixel * c->density * c->peakedness);
}
