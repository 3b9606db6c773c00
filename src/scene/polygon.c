#include "scene/polygon.h"

typedef struct {
    const Vec3 *positions;
    const uint32_t *vertices;
    Vec3 normal; /* As long as twice the area. */
} Polygon;

static Vec3 point(const Polygon *polygon, uint32_t i) {
    return polygon->positions[polygon->vertices[i]];
}

static Vec3 area_vector(const Polygon *polygon, uint32_t a, uint32_t b, uint32_t c) {
    return cross(point(polygon, b) - point(polygon, a), point(polygon, c) - point(polygon, a));
}

/* Positive if a, b and c run the polygon's way round. */
static float turn(const Polygon *polygon, uint32_t a, uint32_t b, uint32_t c) {
    return dot(area_vector(polygon, a, b, c), polygon->normal);
}

static bool fan_folds(const Polygon *polygon, uint32_t count) {
    float folded = 0;
    for (uint32_t i = 2; i < count; i++)
        folded -= min_f(turn(polygon, 0, i - 1, i), 0);
    return folded > 1e-5f * dot(polygon->normal, polygon->normal);
}

/* An ear is a convex corner whose triangle holds no other point of the ring. */
static bool is_ear(const Polygon *polygon, const uint32_t *next, uint32_t a) {
    const uint32_t b = next[a], c = next[b];
    if (turn(polygon, a, b, c) < 0)
        return false;
    for (uint32_t p = next[c]; p != a; p = next[p])
        if (turn(polygon, a, b, p) > 0 && turn(polygon, b, c, p) > 0 && turn(polygon, c, a, p) >= 0)
            return false;
    return true;
}

void triangulate(const Vec3 *positions, const uint32_t *polygon, uint32_t count, uint32_t *scratch,
                 uint32_t *corners) {
    Polygon whole = {positions, polygon};
    uint32_t *next = scratch;
    for (uint32_t i = 0; i < count; i++) {
        next[i] = (i + 1) % count;
        whole.normal += area_vector(&whole, 0, i, next[i]);
    }
    bool clips_ears = fan_folds(&whole, count);
    for (uint32_t left = count, a = 0; left > 2; left--, corners += 3) {
        /* A ring that crosses itself may have no ear. The rest is then a fan. */
        for (uint32_t tried = 1; clips_ears && !is_ear(&whole, next, a); tried++) {
            a = next[a];
            clips_ears = tried < left;
        }
        corners[0] = a, corners[1] = next[a], corners[2] = next[next[a]];
        next[a] = corners[2];
    }
}
