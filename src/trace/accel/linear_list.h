/* Shapes that every ray is tested against, with no hierarchy. With a ray in each lane, a few dozen
 * tests cost less than one descent of a BVH. */
#pragma once

#include "trace/accel/accel.h"

enum { MOST_IN_LINEAR_LIST = 64, MOST_LISTED_BESIDE_BVH = 8 };

typedef enum {
    LISTED_PARALLELOGRAM,
    LISTED_TRIANGLE,
    LISTED_DISK,
    LISTED_SPHERE,
    LISTED_CYLINDER
} ListedKind;

/* A flat shape's point p has the coordinates u = (p - origin) . to_u, and likewise v. A cylinder
 * has u^2 + v^2 = 1, and its `normal` gives the third coordinate. */
typedef struct {
    Vec3 origin, normal, to_u, to_v;
    float radius; /* A sphere's. */
    ListedKind kind;
} Listed;

/* Which triangle a listed shape has on one side of u + v = 1. Each of its barycentric weights is a
 * dot product with (u, v, 1). */
typedef struct {
    float to_second[3];
    uint32_t shape;
    float to_third[3];
    uint32_t triangle;
} ListedHalf;

typedef struct {
    uint32_t count;
    Listed items[MOST_IN_LINEAR_LIST];
    ListedHalf halves[2 * MOST_IN_LINEAR_LIST];
} LinearList;

/* Takes all the geometries if they fit and there are no instances, and is then true. Otherwise it
 * takes the quadrics if they are few, since Embree is slow at those. What it takes, it
 * clears. It leaves those in groups. */
bool linear_list_take(LinearList *list, Geometry *geometries, size_t count, bool has_instances);

typedef struct {
    Vec3 corner, sides[2];
} Parallelogram;

/* Whether a triangle and the next make a flat parallelogram. */
bool find_parallelogram(const Mesh *mesh, size_t triangle, Parallelogram *found);
