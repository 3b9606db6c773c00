/* A point on a shape, with what shading needs to know of it. */
#pragma once

#include "accel/quadric.h"

typedef struct {
    Vec3 position;
    Vec3 geometric, shading; /* Unit normals. */
    Vec3 dp_du, dp_dv;       /* Set only if tangents were asked for. */
    TexturePoint texture;
    float error; /* How far from the true surface rounding can have put `position`. */
    uint32_t shape;
} SurfacePoint;

/* The point of the surface that is nearest to `near`. */
void quadric_point(const Quadric *quadric, Vec3 near, bool textured, SurfacePoint *point);

/* A triangle's unit normal, with the `error` of its points in the fourth lane. */
Vec3 triangle_plane(const Mesh *mesh, size_t triangle);

/* `weights` are barycentric, for the second and third corners. */
void mesh_point(const Mesh *mesh, uint32_t triangle, Vec3 plane, Vec2 weights, bool tangents,
                SurfacePoint *point);

/* A position clear of the surface, on the side that `direction` leaves from. */
static inline Vec3 clear_of(const SurfacePoint *point, Vec3 direction) {
    return point->position +
           point->geometric * copysignf(point->error, dot(point->geometric, direction));
}

static inline Ray ray_from(const SurfacePoint *point, Vec3 direction, float far) {
    return (Ray){clear_of(point, direction), direction, 0, far};
}

#define SHORT_OF_TARGET (1 - 1e-4f)

/* A ray that stops just short of `target`. */
static inline Ray ray_between(const SurfacePoint *point, Vec3 target) {
    const Vec3 origin = clear_of(point, target - point->position);
    return (Ray){origin, target - origin, 0, SHORT_OF_TARGET};
}
