#include "transport/dome/dome.h"

/* Inverts the matrix whose columns are the corners. */
static Facet facet_of(Corners t) {
    const float scale = 1 / determinant(t);
    const Vec3 a = cross(t.b, t.c - t.b) * scale, b = cross(t.c, t.a - t.c) * scale,
               c = cross(t.a, t.b - t.a) * scale;
    return (Facet){{a[X], b[X], c[X]},
                   {a[Y], b[Y], c[Y]},
                   {a[Z], b[Z], c[Z]},
                   {NO_TRIANGLE, NO_TRIANGLE, NO_TRIANGLE}};
}

/* The integrals of the three hats over a triangle. A flat triangle's point p covers solid angle
 * in proportion to 1 / |p|^3. That gives the corners' shares, and the whole is known exactly
 * (Van Oosterom and Strackee 1983). */
static Vec3 hat_integrals(Corners t) {
    const int cuts = 4 + (int)(64 * longest_edge(t));
    Vec3 shares = BLACK;
    for (int third = 1; third <= 2; third++)
        for (int i = 0; i + third <= cuts; i++) {
            const float u = ((float)i + (float)third / 3) / (float)cuts;
            const Vec3 start = t.a + (t.b - t.a) * u, side = t.c - t.a;
            const float x = start[X], y = start[Y], z = start[Z];
            const float dx = side[X], dy = side[Y], dz = side[Z];
            float sum = 0, moment = 0;
#pragma omp simd reduction(+ : sum, moment)
            for (int j = 0; j <= cuts - i - third; j++) {
                const float v = ((float)j + (float)third / 3) / (float)cuts;
                const float squared = square(x + dx * v) + square(y + dy * v) + square(z + dz * v),
                            density = 1 / (squared * sqrtf(squared));
                sum += density, moment += v * density;
            }
            shares += (Vec3){(1 - u) * sum - moment, u * sum, moment};
        }
    const float whole =
        2 * atan2f(determinant(t), 1 + dot(t.a, t.b) + dot(t.b, t.c) + dot(t.c, t.a));
    return shares * (whole / sum3(shares));
}

typedef struct {
    uint64_t ends;   /* Both lights, the lower first. */
    uint32_t facing; /* 3 * triangle + the corner that faces the edge. */
} Edge;

static int by_ends(const void *a, const void *b) {
    const uint64_t first = ((const Edge *)a)->ends, second = ((const Edge *)b)->ends;
    return (first > second) - (first < second);
}

static bool link_neighbours(Context *ctx, Dome *dome) {
    const uint32_t count = 3 * dome->triangle_count;
    SCOPED_MEMORY Edge *edges = allocate(ctx, count, sizeof(Edge));
    if (!edges)
        return false;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t *corner = dome->triangles + (k - k % 3);
        const uint64_t a = corner[(k + 1) % 3], b = corner[(k + 2) % 3];
        edges[k] = (Edge){a < b ? a << 32 | b : b << 32 | a, k};
    }
    qsort(edges, count, sizeof(Edge), by_ends);
    for (uint32_t k = 1; k < count; k++)
        if (edges[k].ends == edges[k - 1].ends) {
            const uint32_t a = edges[k].facing, b = edges[k - 1].facing;
            dome->facets[a / 3].beyond[a % 3] = (int32_t)(b / 3);
            dome->facets[b / 3].beyond[b % 3] = (int32_t)(a / 3);
        }
    return true;
}

static bool measure_triangles(Context *ctx, Dome *dome) {
    for (uint32_t light = 0; light < dome->lights; light++)
        if (!(fabsf(length(dome_direction(dome, light)) - 1) < 1e-3f))
            return fail(ctx, LUMAT_ERROR_FORMAT, "light %u has no unit direction", light);
    for (size_t t = 0; t < dome->triangle_count; t++) {
        const uint32_t *corner = dome->triangles + 3 * t;
        if (corner[0] >= dome->lights || corner[1] >= dome->lights || corner[2] >= dome->lights ||
            !(determinant(corners_of(dome, t)) > 0))
            return fail(ctx, LUMAT_ERROR_FORMAT, "triangle %zu of the dome is impossible", t);
        dome->facets[t] = facet_of(corners_of(dome, t));
        const Vec3 integrals = hat_integrals(corners_of(dome, t));
        for (int k = 0; k < 3; k++)
            dome->solid_angles[corner[k]] += integrals[k];
    }
    return true;
}

static void measure_rim(Dome *dome) {
    dome->convex = true;
    for (size_t k = 0; k < 3 * (size_t)dome->triangle_count; k++) {
        if (dome->facets[k / 3].beyond[k % 3] != NO_TRIANGLE)
            continue;
        dome->has_rim = true;
        const uint32_t *corner = dome->triangles + (k - k % 3);
        const Vec3 a = dome_direction(dome, corner[(k + 1) % 3]);
        const Vec3 inward = normalize(cross(a, dome_direction(dome, corner[(k + 2) % 3]) - a));
        for (size_t light = 0; light < dome->lights && dome->convex; light++)
            dome->convex = dot(inward, dome_direction(dome, light)) > -1e-5f;
    }
}

Dome *dome_new(Context *ctx, const float *directions, uint32_t lights, const uint32_t *triangles,
               uint32_t triangle_count) {
    SCOPED(dome_release) Dome *dome = allocate(ctx, 1, sizeof(Dome));
    if (!dome)
        return NULL;
    *dome = (Dome){lights,
                   triangle_count,
                   allocate(ctx, lights, 3 * sizeof(float)),
                   allocate(ctx, triangle_count, 3 * sizeof(uint32_t)),
                   allocate(ctx, triangle_count, sizeof(Facet)),
                   allocate(ctx, lights, sizeof(double))};
    if (!dome->directions || !dome->triangles || !dome->facets || !dome->solid_angles)
        return NULL;
    memcpy(dome->directions, directions, 3 * sizeof(float) * lights);
    memcpy(dome->triangles, triangles, 3 * sizeof(uint32_t) * triangle_count);
    if (!measure_triangles(ctx, dome) || !link_neighbours(ctx, dome))
        return NULL;
    measure_rim(dome);
    return TAKE(dome);
}

void dome_free(Dome *dome) {
    if (!dome)
        return;
    free(dome->directions);
    free(dome->triangles);
    free(dome->facets);
    free(dome->solid_angles);
    free(dome->parents);
    free(dome);
}

void dome_release(Dome **dome) { dome_free(TAKE(*dome)); }

bool dome_search(const Dome *dome, Vec3 d, int32_t *triangle, Vec3 *hats) {
    for (uint32_t t = 0; t < dome->triangle_count; t++)
        if (hats_inside(facet_coordinates(&dome->facets[t], d), hats)) {
            *triangle = (int32_t)t;
            return true;
        }
    return false;
}
