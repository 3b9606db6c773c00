/* Light directions, their triangles, and the hat function that each light owns. */
#pragma once

#include "base/memory.h"
#include "base/vector.h"

#include <lumat/dome.h>

typedef struct lumat_dome Dome;

enum { NO_TRIANGLE = -1, DEFAULT_LIGHTS = 162 };

typedef struct {
    /* Direction d is k[0] a + k[1] b + k[2] c, where k = from_x d.x + from_y d.y + from_z d.z. */
    Vec3 from_x, from_y, from_z;
    int32_t beyond[3]; /* The triangle across the edge that faces each corner. */
} Facet;

struct lumat_dome {
    uint32_t lights, triangle_count;
    float *directions;   /* x, y, z for each light. */
    uint32_t *triangles; /* Three lights each, counter-clockwise from outside. */
    Facet *facets;
    double *solid_angles; /* The integral of each light's hat. */
};

/* Copies the arrays. The triangles must cover a convex part of the sphere, or all of it. */
Dome *dome_new(Context *ctx, const float *directions, uint32_t lights, const uint32_t *triangles,
               uint32_t triangle_count);

/* An icosahedron, subdivided until it has this many vertices. */
Dome *dome_geodesic(Context *ctx, uint32_t lights);

void dome_free(Dome *dome);
void dome_release(Dome **dome);

static inline Vec3 dome_direction(const Dome *dome, size_t light) {
    return load3(dome->directions + 3 * light);
}

static inline Vec3 facet_coordinates(const Facet *facet, Vec3 d) {
    return facet->from_x * d[X] + facet->from_y * d[Y] + facet->from_z * d[Z];
}

/* Finds the triangle that `d` passes through, by walking from `*triangle`: any will do, and the
 * last answer is quickest. `hats` receives the values of its three corners' hats, which sum to 1.
 * False if the dome has no triangle there. */
static inline bool dome_locate(const Dome *dome, Vec3 d, int32_t *triangle, Vec3 *hats) {
    for (uint32_t steps = 0; steps < dome->triangle_count; steps++) {
        const Facet *facet = &dome->facets[*triangle];
        const Vec3 k = facet_coordinates(facet, d);
        const float lowest = min_f(k[0], min_f(k[1], k[2]));
        if (lowest >= -1e-5f) { /* Rounding can put an edge outside both of its triangles. */
            const Vec3 inside = max3(k, BLACK);
            *hats = inside / sum3(inside);
            return true;
        }
        const int32_t next = facet->beyond[k[0] == lowest ? 0 : k[1] == lowest ? 1 : 2];
        if (next == NO_TRIANGLE)
            break;
        *triangle = next;
    }
    return false;
}
