/* The corners round a point that smooth edges join are a fan. They share its mean normal. */

#include "scene/mesh/weld.h"

static const float COS_CREASE = 0.4999f; /* 60 degrees, and room for rounding. */

/* A fan whose normals are on average 30 degrees from their mean is a tip, such as a cone's. No one
 * normal fits it, so each of its corners is smoothed with its two neighbours alone. */
static const float COS_TIP = 0.866f;

typedef struct {
    const Mesh *mesh;
    const uint32_t *points; /* Each vertex's place. */
    uint32_t *fans;         /* Sets of corners. */
    Vec3 *local;            /* The sum of a corner's normal and its neighbours'. */
} Fans;

static uint32_t next_corner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

static uint32_t point_at(const Fans *fans, uint32_t corner) {
    return fans->points[fans->mesh->corners[corner]];
}

static Vec3 face_normal(const Mesh *mesh, uint32_t corner) {
    const Vec3 area = triangle_area_vector(mesh, corner / 3);
    return length(area) > 0 ? normalize(area) : BLACK;
}

/* Each corner's edge leads to the next corner. Returns the edges' numbers. */
static uint32_t *number_edges(Context *ctx, const Fans *fans, uint32_t corners, uint32_t *edges) {
    SCOPED_MEMORY uint32_t(*ends)[2] = allocate(ctx, corners, sizeof *ends);
    for (uint32_t c = 0; ends && c < corners; c++) {
        const uint32_t from = point_at(fans, c), to = point_at(fans, next_corner(c));
        ends[c][from > to] = from, ends[c][from <= to] = to;
    }
    return ends ? weld(ctx, ends, corners, 2, edges) : NULL;
}

/* The edges of corners `a` and `b` are one, and run opposite ways. */
static void join_if_smooth(Fans *fans, uint32_t a, uint32_t b) {
    const Vec3 at_a = face_normal(fans->mesh, a), at_b = face_normal(fans->mesh, b);
    if (dot(at_a, at_b) < COS_CREASE)
        return;
    sets_join(fans->fans, a, next_corner(b));
    sets_join(fans->fans, b, next_corner(a));
    fans->local[a] += at_b, fans->local[next_corner(a)] += at_b;
    fans->local[b] += at_a, fans->local[next_corner(b)] += at_a;
}

static bool find_fans(Context *ctx, Fans *fans, uint32_t corners) {
    uint32_t edges = 0;
    SCOPED_MEMORY uint32_t *edge_of = number_edges(ctx, fans, corners, &edges);
    SCOPED_MEMORY uint32_t *latest = edge_of ? allocate(ctx, edges, sizeof(uint32_t)) : NULL;
    for (uint32_t c = 0; latest && c < corners; c++) {
        const Vec3 normal = face_normal(fans->mesh, c);
        if (is_black(normal))
            continue;
        fans->local[c] += normal;
        const uint32_t other = latest[edge_of[c]]; /* From 1. */
        if (other && point_at(fans, other - 1) != point_at(fans, c))
            join_if_smooth(fans, other - 1, c);
        latest[edge_of[c]] = c + 1;
    }
    return latest != NULL;
}

/* Leaves each corner's normal in `local`, and in `fans` a label for the corners that share it. */
static bool average_fans(Context *ctx, Fans *fans, uint32_t corners) {
    SCOPED_MEMORY Vec3 *sums = allocate(ctx, corners, sizeof(Vec3)); /* Lane 3 sums the angles. */
    if (!sums)
        return false;
    for (uint32_t c = 0; c < corners; c++) {
        Vec3 weighted = angle_weighted_normal(fans->mesh, c);
        weighted[3] = length(weighted);
        fans->fans[c] = set_of(fans->fans, c);
        sums[fans->fans[c]] += weighted;
    }
    for (uint32_t c = 0; c < corners; c++) {
        const Vec3 sum = sums[fans->fans[c]];
        if (length(sum) > COS_TIP * sum[3])
            fans->local[c] = sum;
        else
            fans->fans[c] = c;
    }
    return true;
}

static bool has_all_normals(const Mesh *mesh) {
    for (size_t v = 0; mesh->normals && v < mesh->vertex_count; v++)
        if (is_black(mesh->normals[v]))
            return false;
    return mesh->normals != NULL;
}

bool mesh_crease(Context *ctx, Mesh *mesh) {
    if (has_all_normals(mesh))
        return true;
    const uint32_t corners = 3 * mesh->triangle_count;
    uint32_t distinct;
    SCOPED_MEMORY uint32_t *points =
        weld_points(ctx, mesh->positions, mesh->vertex_count, &distinct);
    SCOPED_MEMORY uint32_t *sets = sets_new(ctx, corners);
    SCOPED_MEMORY Vec3 *normals = allocate(ctx, corners, sizeof(Vec3));
    if (!mesh->normals)
        mesh->normals = allocate(ctx, mesh->vertex_count, sizeof(Vec3));
    Fans fans = {mesh, points, sets, normals};
    if (!points || !sets || !normals || !mesh->normals || !find_fans(ctx, &fans, corners) ||
        !average_fans(ctx, &fans, corners) || !mesh_split(ctx, mesh, sets))
        return false;
    for (uint32_t c = 0; c < corners; c++)
        if (is_black(mesh->normals[mesh->corners[c]]) && length(normals[c]) > 0)
            mesh->normals[mesh->corners[c]] = normalize(normals[c]);
    return true;
}
