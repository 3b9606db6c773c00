/* Spheres, disks and cylinders, and where a ray meets them. */
#pragma once

#include "scene/scene.h"

typedef struct {
    Vec3 origin, direction;
    float near, far;
} Ray;

/* A disk's points are centre + x axes.s + y axes.t, for x^2 + y^2 <= 1. A cylinder's have
 * x^2 + y^2 = 1, and add z axes.n, for |z| <= 1. */
typedef struct {
    Vec3 centre;
    Frame axes;            /* A sphere's are unit vectors, and so is a disk's normal. */
    Vec3 to_x, to_y, to_z; /* Dotted with an offset from the centre, these give x, y and z. */
    Vec3 reach;            /* From the centre, along each world axis. */
    float radius, area;
    ShapeKind kind;
} Quadric;

Quadric quadric_of(const Shape *shape);

/* The distance to the ray's first meeting with it, or infinity. */
float quadric_distance(const Quadric *quadric, const Ray *ray);
