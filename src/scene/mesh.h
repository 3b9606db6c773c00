/* Triangle meshes. */
#pragma once

#include "base/memory.h"
#include "scene/transform.h"

/* Zeros fill it to the end. */
typedef struct {
    char text[48];
} AttributeName;

/* What else a file says of each vertex or triangle. */
typedef struct {
    AttributeName name;
    bool per_face;
    Vec3 *values;
} MeshAttribute;

typedef struct {
    uint32_t vertex_count, triangle_count;
    Vec3 *positions;
    Vec3 *normals;     /* NULL for flat shading. */
    Vec2 *uvs;         /* NULL if there are none. */
    Vec3 *tangents;    /* A file's own, or NULL. The fourth lane is the bitangent's sign. */
    Rgb *colours;      /* NULL if there are none. The fourth lane is their alpha. */
    uint32_t *corners; /* Three vertices per triangle. */
    LIST(MeshAttribute) attributes;
} Mesh;

enum { WITH_NORMALS = 1, WITH_UVS = 2, WITH_COLOURS = 4 };

bool mesh_new(Context *ctx, uint32_t vertices, uint32_t triangles, unsigned with, Mesh *mesh);
void mesh_free(Mesh *mesh);

/* Returns its values, which are zero, or NULL. */
Vec3 *mesh_add_attribute(Context *ctx, Mesh *mesh, AttributeName name, bool per_face);
const MeshAttribute *mesh_attribute(const Mesh *mesh, const AttributeName *name);

/* From -1 to 1 in x and y, facing +Z. */
bool mesh_rectangle(Context *ctx, Mesh *mesh);

/* From -1 to 1 on each axis. */
bool mesh_cube(Context *ctx, Mesh *mesh);

static inline bool is_mirror(const Transform *transform) {
    const Frame axes = transform_axes(transform);
    return dot(cross(axes.s, axes.t), axes.n) < 0;
}

/* The winding stays, as in Mitsuba, so a mirror turns the triangles inside out. */
void mesh_transform(Mesh *mesh, const Transform *transform);
void vertex_transform(Mesh *mesh, size_t vertex, const Transform *transform);

/* Makes each triangle face the other way. */
void mesh_reverse_winding(Mesh *mesh);

/* A triangle's unit normal, times its angle at a corner. Zero if it has no area. */
Vec3 angle_weighted_normal(const Mesh *mesh, size_t corner);

/* Gives each vertex the mean normal of its triangles, weighted by their angles there. */
bool mesh_smooth(Context *ctx, Mesh *mesh);

/* `weights` are barycentric, for the second and third corners. */
static inline Vec3 interpolate(const Vec3 *values, const uint32_t *corner, Vec2 weights) {
    const Vec3 first = values[corner[0]];
    return first + (values[corner[1]] - first) * weights.x +
           (values[corner[2]] - first) * weights.y;
}

/* Twice the triangle's area, along its normal. */
static inline Vec3 triangle_area_vector(const Mesh *mesh, size_t triangle) {
    const uint32_t *corner = mesh->corners + 3 * triangle;
    const Vec3 a = mesh->positions[corner[0]];
    return cross(mesh->positions[corner[1]] - a, mesh->positions[corner[2]] - a);
}
