/* Light directions and their triangles. A light's "hat" is its piecewise-linear basis function: 1
 * at the light, 0 at the others, and barycentric within each triangle. */
#pragma once

#include "base/jobs/parallel.h"
#include "base/memory.h"
#include "image/image.h"

#include <lumat/dome.h>

typedef struct lumat_dome Dome;

enum { NO_TRIANGLE = -1, DEFAULT_LIGHTS = 162 };

/* The finest geodesic dome, and the level before it. */
enum { FINE_LIGHTS = 2562, BASE_LIGHTS = 642 };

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
    double *solid_angles;   /* The integral of each light's hat. */
    uint16_t (*parents)[2]; /* If it is geodesic: the two coarser lights that each lies between. */
    bool has_rim; /* The triangles leave part of the sphere open, so they have a boundary. */
    bool convex;  /* What lies past an edge of the rim is outside. */
};

/* Copies the arrays. */
Dome *dome_new(Context *ctx, const float *directions, uint32_t lights, const uint32_t *triangles,
               uint32_t triangle_count);

/* An icosahedron, subdivided until it has this many vertices. */
Dome *dome_geodesic(Context *ctx, uint32_t lights);

/* Lights nearer to each other than this, in radians, count as one. */
#define SAME_DIRECTION 1e-3f

/* Triangulates distinct unit directions, which must not all lie on one great circle. The dome
 * covers their convex hull, apart from gaps that are far wider than the lights' spacing. */
Dome *dome_of_hull(Context *ctx, const float *directions, uint32_t lights);

/* How many lights the level before has. */
static inline uint32_t coarser_level(uint32_t lights) { return (lights + 6) / 4; }

/* In a geodesic dome, a light's hat is its hat of the next level plus half of each of its
 * neighbours'. So this turns the irradiances of the first `from` lights into those of a coarser
 * level, and leaves the others as they were. */
void dome_coarsen(const Dome *dome, uint32_t from, uint32_t to, Rgb *irradiance);

/* Its transpose: each of the lights from `from` to just before `to` gains the mean of its parents.
 */
void dome_refine(const Dome *dome, uint32_t from, uint32_t to, Rgb *values);

/* The finest dome's lights, level by level, in an order that keeps neighbours together. */
void dome_tour(const Dome *dome, uint16_t lights[FINE_LIGHTS]);

void dome_free(Dome *dome);
void dome_release(Dome **dome);

/* Positive if the corners run counter-clockwise from outside. Accurate when they are close. */
static inline float triple_product(Vec3 a, Vec3 b, Vec3 c) { return dot(a, cross(b - a, c - a)); }

static inline Vec3 dome_direction(const Dome *dome, size_t light) {
    return load3(dome->directions + 3 * light);
}

typedef struct {
    Vec3 a, b, c;
} Corners;

static inline Corners corners_of(const Dome *dome, size_t triangle) {
    const uint32_t *corner = dome->triangles + 3 * triangle;
    return (Corners){dome_direction(dome, corner[0]), dome_direction(dome, corner[1]),
                     dome_direction(dome, corner[2])};
}

static inline float determinant(Corners t) { return triple_product(t.a, t.b, t.c); }

static inline float longest_edge(Corners t) {
    return max_f(length(t.b - t.a), max_f(length(t.c - t.b), length(t.a - t.c)));
}

/* The point of the flat triangle at which the corners' hats have these values. */
static inline Vec3 point_between(Corners t, Vec3 hats) {
    return t.a * hats[0] + t.b * hats[1] + t.c * hats[2];
}

static inline Vec3 facet_coordinates(const Facet *facet, Vec3 d) {
    return facet->from_x * d[X] + facet->from_y * d[Y] + facet->from_z * d[Z];
}

/* The hats at `d`, if its coordinates `k` lie in their triangle. Rounding can put an edge outside
 * both of its triangles. */
static inline bool hats_inside(Vec3 k, Vec3 *hats) {
    if (!(min_f(k[0], min_f(k[1], k[2])) >= -1e-5f))
        return false;
    const Vec3 inside = max3(k, BLACK);
    *hats = inside / sum3(inside);
    return true;
}

/* As dome_locate(), by trying every triangle. */
bool dome_search(const Dome *dome, Vec3 d, int32_t *triangle, Vec3 *hats);

/* Finds the triangle that `d` passes through, by walking from `*triangle`: any will do, and the
 * last answer is quickest. `hats` receives the values of its three corners' hats, which sum to 1.
 * False if the dome has no triangle there. */
static inline bool dome_locate(const Dome *dome, Vec3 d, int32_t *triangle, Vec3 *hats) {
    for (uint32_t steps = 0; steps < dome->triangle_count; steps++) {
        const Facet *facet = &dome->facets[*triangle];
        const Vec3 k = facet_coordinates(facet, d);
        if (hats_inside(k, hats))
            return true;
        const float lowest = min_f(k[0], min_f(k[1], k[2]));
        const int32_t next = facet->beyond[k[0] == lowest ? 0 : k[1] == lowest ? 1 : 2];
        if (next == NO_TRIANGLE)
            return !dome->convex && dome_search(dome, d, triangle, hats);
        *triangle = next;
    }
    return dome_search(dome, d, triangle, hats);
}

/* A direction as a mixture of lights. */
typedef struct {
    uint32_t lights[3];
    Vec3 hats;
    float chord; /* From the direction that was asked for. */
} Mixture;

/* Of the unit direction `d`, or of the nearest point of the rim if that is outside the dome. */
Mixture lamp_mixture(const Dome *dome, Vec3 d);
Vec3 mixture_direction(const Dome *dome, Mixture mixture);

/* The chord in radians. */
static inline float mixture_shift(Mixture mixture) {
    return 2 * asinf(min_f(mixture.chord / 2, 1));
}

/* w_i = b_i / Omega_i, for a white lamp of irradiance 1 in the unit direction `d`. Returns how far
 * it moved, in radians. */
float lamp_weights(const Dome *dome, Vec3 d, float *weights);

/* w_i = integral of L b_i over the sphere, divided by light i's solid angle. Fills r, g, b for
 * each light. `rotate` turns the panorama about +Y, in degrees. */
bool dome_weights(Context *ctx, const Dome *dome, const Image *panorama, float rotate,
                  float *weights);

/* The sum over the lights of weight times solid angle, in all three channels. */
double dome_energy(const Dome *dome, const float *weights);

/* The share of `whole` energy that the weights lack, because the dome has no light there. */
double share_outside(const Dome *dome, const float *weights, double whole);

/* The turned panorama, tone-mapped, with the dome's triangles and weights drawn over it. */
Image *dome_map(Context *ctx, const Dome *dome, const Image *panorama, float rotate);
