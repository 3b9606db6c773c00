/* Points on shapes, with what shading needs to know of them. */
#pragma once

#include "scene/texture_lookup.h"
#include "trace/accel/rays.h"

typedef struct {
    Vector position;
    Vector geometric, shading; /* Unit normals. */
    Float error;               /* How far from the true surface `position` can be. */
    TexturePoint texture;      /* Set if BSDF_TEXTURED was asked for. */
    Vector dp_du, dp_dv;       /* Set if BSDF_NEEDS_TANGENTS was. */
} Surface;

/* Every lane must name a shape, and its instance if it has one. On a quadric, the point is the one
 * nearest to `near`. All is in world space. `needs` has a material's flags. */
#define surface_at PER_ISA(surface_at)
void surface_at(const World *world, const Hits *hits, const Vector *near, unsigned needs,
                Surface *surface);

/* Only `texture`, for hits that are all on meshes. */
#define texture_point_at PER_ISA(texture_point_at)
void texture_point_at(const World *world, const Hits *hits, TexturePoint *point);

/* A position clear of the surface, on the side that `direction` leaves from. */
INLINE Vector spawn_point(const Surface *surface, Vector direction) {
    return v_add_scaled(surface->position, surface->geometric,
                        with_sign(surface->error, v_dot(surface->geometric, direction)));
}

INLINE Rays spawn_ray(const Surface *surface, Vector direction) {
    return (Rays){spawn_point(surface, direction), direction, ZERO, splat(INFINITY)};
}

/* A ray that stops just short of `target`. */
INLINE Rays spawn_ray_to(const Surface *surface, Vector target) {
    const Vector origin = spawn_point(surface, v_sub(target, surface->position));
    return (Rays){origin, v_sub(target, origin), ZERO, splat(1 - 1e-4f)};
}
