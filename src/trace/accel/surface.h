/* Points on shapes, with what shading needs to know of them. */
#pragma once

#include "scene/texture_lookup.h"
#include "trace/accel/rays.h"

typedef struct {
    Vector position;
    Vector geometric, shading; /* Unit normals. */
    Float error;               /* How far from the true surface `position` can be. */
    Float bulge; /* A height that clears the smooth surface which a mesh's normals describe. */
    Float
        lift; /* Along the geometric normal. A ray that would go under its triangle starts there. */
    TexturePoint texture; /* Set if BSDF_TEXTURED was asked for. */
    Vector dp_du, dp_dv;  /* Set if BSDF_NEEDS_TANGENTS was. */
} Surface;

/* Every lane must name a shape, and its instance if it has one. On a quadric, the point is the one
 * nearest to `near`. All is in world space. `needs` has a material's flags. */
#define surface_at PER_ISA(surface_at)
void surface_at(const World *world, const Hits *hits, const Vector *near, unsigned needs,
                Surface *surface);

/* Only `texture`, for hits that are all on meshes. */
#define texture_point_at PER_ISA(texture_point_at)
void texture_point_at(const World *world, const Hits *hits, TexturePoint *point);

/* For an opaque surface that the eye sees at these cosines to its two normals. */
INLINE void smooth_terminator(Surface *surface, Float geometric, Float shading) {
    surface->lift = only(geometric * shading > 0, with_sign(surface->bulge, geometric));
}

/* The lanes in which the smooth surface faces a direction, though its triangle does not. */
INLINE Mask is_lifted(const Surface *surface, Vector direction) {
    return v_dot(surface->geometric, direction) * surface->lift < 0;
}

/* How far along the geometric normal a ray starts, to be clear of the surface. */
INLINE Float clearance(const Surface *surface, Vector direction) {
    return where(is_lifted(surface, direction),
                 surface->lift + with_sign(surface->error, surface->lift),
                 with_sign(surface->error, v_dot(surface->geometric, direction)));
}

INLINE Vector spawn_point(const Surface *surface, Vector direction) {
    return v_add_scaled(surface->position, surface->geometric, clearance(surface, direction));
}

INLINE Rays spawn_ray(const Surface *surface, Vector direction) {
    return (Rays){spawn_point(surface, direction), direction, ZERO, splat(INFINITY)};
}

/* A ray that stops just short of `target`. */
INLINE Rays spawn_ray_to(const Surface *surface, Vector target) {
    const Vector origin = spawn_point(surface, v_sub(target, surface->position));
    return (Rays){origin, v_sub(target, origin), ZERO, splat(1 - 1e-4f)};
}
