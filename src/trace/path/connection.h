/* Light between two pinhole devices.
 *
 * A path between them can be found in two ways: from either, with its last vertex connected to the
 * other. Only the path from a device gets through glass or off a mirror next to it. Where both can,
 * multiple importance sampling shares the path between them. The weights look at its two end
 * vertices alone, which is where the two ways differ most.
 *
 * Neither way finds a path that has glass next to both devices. Those are connected through the
 * glass at one end. With a mirror next to both, see mirror_connection.h. */
#pragma once

#include "trace/path/glass.h"

/* The payload: how readily the path's start is found from its own device, and its Lead. */
enum { START_DENSITY, LEAD, CONNECTION_PAYLOADS };

/* What a path meets before its first bounce that is not a delta. */
typedef enum { GLASS_SO_FAR, ONLY_GLASS, SOME_MIRROR } Lead;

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

/* Sets the film position of points at these offsets from a device, and returns the lanes in view.
 */
INLINE Mask project(const Pinhole *device, Vector offset, Mask lanes, Connection *c) {
    const Basis axes = basis_splat(&device->axes);
    const Vector local = v_to_local(&axes, offset);
    const Float pixels_per_unit = 1 / (local.z * device->pitch);
    const Float x = device->centre.x - local.x * pixels_per_unit,
                y = device->centre.y - local.y * pixels_per_unit;
    lanes &= (local.z > device->near) & (local.z < device->far) & (x >= 0) & (y >= 0) &
             (x < (float)device->size.width) & (y < (float)device->size.height);
    c->film = (Point2){only(lanes, x), only(lanes, y)};
    c->pixel = (UInt)to_int(c->film.y) * device->size.width + (UInt)to_int(c->film.x);
    return lanes;
}

INLINE void set_value(const Vertex *v, Vector direction, Float spread, Connection *c) {
    const Scattering scattering = vertex_eval(v, direction);
    c->value = v_scale(v_mul(v->paths->beta, scattering.value), spread);
    c->peakedness = v->is_first ? splat(1) : peakedness(v, scattering.f);
    c->valid &= has_light(c->value);
}

/* False if no lane is valid. */
INLINE bool connect_to(const Vertex *v, const Pinhole *device, Connection *c) {
    const Vector offset = v_sub(v->surface.position, v_splat(device->position));
    c->valid = project(device, offset, v->active, c);
    if (!(v->flags & BSDF_CONTINUOUS) || !any(c->valid))
        return false;
    const Float distance = v_length(offset),
                spread = falloff(distance, v_dot(offset, v_splat(device->axes.n)));
    const Vector direction = v_scale(offset, -1 / distance);
    set_value(v, direction, spread, c);
    c->density = only(~is_lifted(&v->surface, direction),
                      foreshortening(v, direction) * spread / pixel_area(device));
    return any(c->valid);
}

/* The lanes of a mask that the device sees. It dims `L` by what is on the way. Nothing before the
 * near plane casts a shadow. */
INLINE Mask seen_by(const Vertex *v, const Pinhole *device, Mask lanes, Spectrum *L) {
    Rays rays = spawn_ray_to(&v->surface, v_splat(device->position));
    if (device->near > 0)
        rays.far *= at_least(1 + device->near / v_dot(rays.direction, v_splat(device->axes.n)), 0);
    return transmit(v, &rays, lanes, v->is_first ? COHERENT : INCOHERENT, L);
}

/* For paths that left their own device through a delta lobe. The value has its shadow and its
 * weight already. `share` is the weight of those that the other device's paths find in this way
 * too. */
INLINE bool connect_through_glass(const Vertex *v, const Pinhole *device, int32_t max_depth,
                                  float share, Connection *c) {
    if (!(v->world->bsdf_flags & BSDF_GLASS) || !(v->flags & BSDF_CONTINUOUS) || v->depth == 1)
        return false;
    const Float weight = where(v->paths->payload[LEAD] == SOME_MIRROR, splat(1), splat(share));
    const Mask lanes = v->active & (v->paths->payload[START_DENSITY] == INFINITY) & (weight > 0);
    const Vector position = v_splat(device->position);
    Refracted path;
    if (!any(lanes) || !refract_to(v, &(Target){position, NO_LANES, max_depth}, lanes, &path))
        return false;
    const Float distance = v_length(v_sub(position, v->surface.position));
    const Vector offset = v_scale(path.last.direction, -distance);
    c->valid = project(device, offset, path.found, c);
    set_value(v, path.wi, weight * falloff(distance, v_dot(offset, v_splat(device->axes.n))), c);
    c->value = v_mul(c->value, path.gain);
    return any(c->valid);
}

/* Call this at every vertex, before connection_weight(). */
INLINE void note_start(Vertex *v, const Pinhole *device, Float paths_per_pixel) {
    if (!v->is_first)
        return;
    const Vector offset = v_sub(v->surface.position, v_splat(device->position));
    const Float spread = falloff(v_length(offset), v_dot(offset, v_splat(device->axes.n)));
    v->paths->payload[START_DENSITY] =
        paths_per_pixel * v->cos_geometric * spread / pixel_area(device);
}

/* And this at every bounce. It fits PathJob.on_bounce. */
static inline void note_bounce(void *unused, Vertex *v, const Bounce *bounce) {
    (void)unused;
    if (v->is_first)
        v->paths->payload[START_DENSITY] *= peakedness(v, bounce->f);
    Float *lead = &v->paths->payload[LEAD];
    if (!(v->world->bsdf_flags & BSDF_MAY_MIRROR) || !any(*lead == GLASS_SO_FAR))
        return;
    *lead = where((*lead != GLASS_SO_FAR) | refracts_in_glass(v, bounce), *lead,
                  where(bounce->f < INFINITY, splat(ONLY_GLASS), splat(SOME_MIRROR)));
}

/* The share of the connected path that counts for this one. */
INLINE Float connection_weight(const Vertex *v, const Connection *c, Float other_paths_per_pixel) {
    return power_heuristic(v->paths->payload[START_DENSITY],
                           other_paths_per_pixel * c->density * c->peakedness);
}
