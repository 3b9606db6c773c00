/* Spheres and disks, and where a ray meets them. */
#pragma once

#include "scene/scene.h"

typedef struct {
    Vec3 origin, direction;
    float near, far;
} Ray;

/* A sphere or a disk. A disk's points are centre + x axes.s + y axes.t, for x^2 + y^2 <= 1. */
typedef struct {
    Vec3 centre;
    Frame axes;      /* A sphere's are unit vectors, and so is a disk's normal. */
    Vec3 to_x, to_y; /* Dotted with an offset from a disk's centre, these give x and y. */
    Vec3 reach;      /* From the centre, along each world axis. */
    float radius, area;
    ShapeKind kind;
} Quadric;

Quadric quadric_of(const Shape *shape);

/* The distance to the ray's first meeting with it, or infinity. */
float quadric_distance(const Quadric *quadric, const Ray *ray);
