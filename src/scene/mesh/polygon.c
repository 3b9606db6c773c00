/* A concave polygon loses one ear at a time. An ear is a convex corner whose triangle holds no
 * other corner, and a k-d tree finds those without visiting them all. */
#include "scene/mesh/polygon.h"

typedef struct {
    double at[2];
} Point2;

/* The corners are also the nodes of the tree. The middle one of any span is that span's root. */
typedef struct {
    Point2 point, low, high; /* The last two bound its span. */
    uint32_t place;          /* In the polygon. */
} Node;

typedef struct {
    Point2 point;
    uint32_t before, after;
    bool is_clipped, is_queued;
} Corner;

typedef struct {
    Corner *corners;
    Node *nodes;
    uint32_t *queue; /* A ring of the corners that may have become ears. */
    size_t count, first, waiting;
} Ring;

static void ring_free(Ring *ring) { free(ring->corners), free(ring->nodes), free(ring->queue); }

/* Positive if a, b and c run the polygon's way round. */
static double turn(Point2 a, Point2 b, Point2 c) {
    return (b.at[X] - a.at[X]) * (c.at[Y] - a.at[Y]) - (b.at[Y] - a.at[Y]) * (c.at[X] - a.at[X]);
}

static int along(const void *a, const void *b, void *axis) {
    const double first = ((const Node *)a)->point.at[*(int *)axis],
                 second = ((const Node *)b)->point.at[*(int *)axis];
    return (first > second) - (first < second);
}

static void build_tree(Node *nodes, size_t count) {
    if (count == 0)
        return;
    Point2 low = nodes->point, high = low;
    for (size_t i = 1; i < count; i++)
        for (int k = X; k <= Y; k++)
            low.at[k] = fmin(nodes[i].point.at[k], low.at[k]),
            high.at[k] = fmax(nodes[i].point.at[k], high.at[k]);
    int axis = high.at[Y] - low.at[Y] > high.at[X] - low.at[X];
    qsort_r(nodes, count, sizeof(Node), along, &axis);
    nodes[count / 2].low = low, nodes[count / 2].high = high;
    build_tree(nodes, count / 2);
    build_tree(nodes + count / 2 + 1, count - count / 2 - 1);
}

static bool may_overlap(const Node *span, const Point2 triangle[3]) {
    for (int k = X; k <= Y; k++)
        if (fmax(fmax(triangle[0].at[k], triangle[1].at[k]), triangle[2].at[k]) < span->low.at[k] ||
            fmin(fmin(triangle[0].at[k], triangle[1].at[k]), triangle[2].at[k]) > span->high.at[k])
            return false;
    for (int edge = 0; edge < 3; edge++) {
        const Point2 a = triangle[edge], b = triangle[(edge + 1) % 3],
                     innermost = {{(b.at[Y] > a.at[Y] ? span->low : span->high).at[X],
                                   (b.at[X] > a.at[X] ? span->high : span->low).at[Y]}};
        if (edge < 2 ? turn(a, b, innermost) <= 0 : turn(a, b, innermost) < 0)
            return false;
    }
    return true;
}

static bool holds_a_corner(const Ring *ring, const Node *nodes, size_t count,
                           const Point2 triangle[3]) {
    const Node *root = nodes + count / 2;
    if (count == 0 || !may_overlap(root, triangle))
        return false;
    return (!ring->corners[root->place].is_clipped &&
            turn(triangle[0], triangle[1], root->point) > 0 &&
            turn(triangle[1], triangle[2], root->point) > 0 &&
            turn(triangle[2], triangle[0], root->point) >= 0) ||
           holds_a_corner(ring, nodes, count / 2, triangle) ||
           holds_a_corner(ring, root + 1, count - count / 2 - 1, triangle);
}

static bool is_ear(const Ring *ring, const Corner *tip) {
    const Point2 triangle[3] = {ring->corners[tip->before].point, tip->point,
                                ring->corners[tip->after].point};
    return turn(triangle[0], triangle[1], triangle[2]) >= 0 &&
           !holds_a_corner(ring, ring->nodes, ring->count, triangle);
}

static void enqueue(Ring *ring, uint32_t place) {
    if (!ring->corners[place].is_queued)
        ring->queue[(ring->first + ring->waiting++) % ring->count] = place;
    ring->corners[place].is_queued = true;
}

/* A ring that crosses itself may run out of ears. Then `fallback` is taken for one. */
static uint32_t next_ear(Ring *ring, uint32_t fallback) {
    while (ring->waiting > 0) {
        const uint32_t place = ring->queue[ring->first];
        ring->first = (ring->first + 1) % ring->count, ring->waiting--;
        ring->corners[place].is_queued = false;
        if (!ring->corners[place].is_clipped && is_ear(ring, &ring->corners[place]))
            return place;
    }
    return fallback;
}

static bool clip_ears(Context *ctx, const Vec3 *positions, const uint32_t *polygon, uint32_t count,
                      Vec3 normal, uint32_t *triangles) {
    SCOPED(ring_free)
    Ring ring = {allocate(ctx, count, sizeof(Corner)), allocate(ctx, count, sizeof(Node)),
                 allocate(ctx, count, sizeof(uint32_t)), count};
    if (!ring.corners || !ring.nodes || !ring.queue)
        return false;
    const Vec3 size = abs3(normal); /* The ring is seen along its normal's longest axis. */
    const int axis = size[X] == largest(size)   ? X
                     : size[Y] == largest(size) ? Y
                                                : Z,
              u = (axis + (normal[axis] > 0 ? 1 : 2)) % 3, v = 3 - axis - u;
    for (uint32_t i = 0; i < count; i++) {
        const Point2 point = {{positions[polygon[i]][u], positions[polygon[i]][v]}};
        ring.corners[i] = (Corner){point, (i + count - 1) % count, (i + 1) % count};
        ring.nodes[i] = (Node){point, .place = i};
    }
    build_tree(ring.nodes, count);
    /* Every second corner comes first, so that triangles start small and grow evenly. */
    for (uint32_t i = 1; i < count; i += 2)
        enqueue(&ring, i);
    for (uint32_t i = 0; i < count; i++)
        enqueue(&ring, i);
    for (uint32_t left = count, last = 1; left > 2; left--, triangles += 3) {
        Corner *tip = &ring.corners[triangles[1] = next_ear(&ring, last)];
        triangles[0] = tip->before, triangles[2] = last = tip->after;
        tip->is_clipped = true;
        ring.corners[tip->before].after = tip->after, ring.corners[tip->after].before = tip->before;
        enqueue(&ring, tip->before), enqueue(&ring, tip->after);
    }
    return true;
}

static Vec3 fan_area(const Vec3 *positions, const uint32_t *polygon, uint32_t i) {
    const Vec3 hub = positions[polygon[0]];
    return cross(positions[polygon[i - 1]] - hub, positions[polygon[i]] - hub);
}

bool triangulate(Context *ctx, const Vec3 *positions, const uint32_t *polygon, uint32_t count,
                 uint32_t *corners) {
    Vec3 normal = {0}; /* As long as twice the area. */
    float folded = 0;
    for (uint32_t i = 2; count > 3 && i < count; i++)
        normal += fan_area(positions, polygon, i);
    for (uint32_t i = 2; count > 3 && i < count; i++)
        folded -= min_f(dot(fan_area(positions, polygon, i), normal), 0);
    if (folded > 1e-5f * dot(normal, normal))
        return clip_ears(ctx, positions, polygon, count, normal, corners);
    for (uint32_t i = 2; i < count; i++, corners += 3)
        corners[0] = 0, corners[1] = i - 1, corners[2] = i;
    return true;
}
