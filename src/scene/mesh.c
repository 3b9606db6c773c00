#include "scene/mesh.h"

#include <string.h>

bool mesh_new(Context *ctx, uint32_t vertices, uint32_t triangles, unsigned with, Mesh *mesh) {
    *mesh = (Mesh){.vertex_count = vertices,
                   .triangle_count = triangles,
                   .positions = allocate(ctx, vertices, sizeof(Vec3)),
                   .normals = with & WITH_NORMALS ? allocate(ctx, vertices, sizeof(Vec3)) : NULL,
                   .uvs = with & WITH_UVS ? allocate(ctx, vertices, sizeof(Vec2)) : NULL,
                   .colours = with & WITH_COLOURS ? allocate(ctx, vertices, sizeof(Rgb)) : NULL,
                   /* Embree reads 16 bytes at a time. */
                   .corners = allocate(ctx, 3 * (size_t)triangles + 1, sizeof(uint32_t))};
    return mesh->positions && mesh->corners && (mesh->normals || !(with & WITH_NORMALS)) &&
           (mesh->uvs || !(with & WITH_UVS)) && (mesh->colours || !(with & WITH_COLOURS));
}

void mesh_free(Mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->tangents);
    free(mesh->colours);
    free(mesh->corners);
    *mesh = (Mesh){0};
}

/* A square of side 2, with u and v along two of its edges. */
typedef struct {
    Vec3 centre, normal, along_u, along_v;
} Face;

static bool mesh_of_faces(Context *ctx, const Face *faces, uint32_t count, Mesh *mesh) {
    if (!mesh_new(ctx, 4 * count, 2 * count, WITH_NORMALS | WITH_UVS, mesh))
        return false;
    static const Vec2 UVS[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const uint32_t CORNERS[] = {0, 1, 2, 0, 2, 3};
    for (uint32_t f = 0; f < count; f++) {
        for (uint32_t k = 0, vertex = 4 * f; k < 4; k++, vertex++) {
            mesh->positions[vertex] = faces[f].centre + faces[f].along_u * (2 * UVS[k].x - 1) +
                                      faces[f].along_v * (2 * UVS[k].y - 1);
            mesh->normals[vertex] = faces[f].normal;
            mesh->uvs[vertex] = UVS[k];
        }
        for (uint32_t k = 0; k < 6; k++)
            mesh->corners[6 * f + k] = 4 * f + CORNERS[k];
    }
    return true;
}

bool mesh_rectangle(Context *ctx, Mesh *mesh) {
    return mesh_of_faces(ctx, &(Face){{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}}, 1, mesh);
}

bool mesh_cube(Context *ctx, Mesh *mesh) {
    const Vec3 x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1};
    const Face faces[] = {{-y, -y, z, x}, {y, y, -x, -z}, {x, x, y, -z},
                          {z, z, y, x},   {-x, -x, y, z}, {-z, -z, -y, x}};
    if (!mesh_of_faces(ctx, faces, COUNT_OF(faces), mesh))
        return false;
    /* Mitsuba's u and v run clockwise on a cube, so turn the triangles to face out. */
    for (uint32_t *corner = mesh->corners; corner < mesh->corners + 36; corner += 3)
        memcpy(corner, (uint32_t[]){corner[0], corner[2], corner[1]}, 3 * sizeof *corner);
    return true;
}

void mesh_transform(Mesh *mesh, const Transform *transform) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->positions[v] = vector_of(transform_point(transform, point_of(mesh->positions[v])));
        if (mesh->normals)
            mesh->normals[v] = transform_normal(transform, mesh->normals[v]);
    }
}

bool mesh_smooth(Context *ctx, Mesh *mesh) {
    free(mesh->normals);
    mesh->normals = allocate(ctx, mesh->vertex_count, sizeof(Vec3));
    if (!mesh->normals)
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const Vec3 area = triangle_area_vector(mesh, t);
        const float size = length(area);
        const uint32_t *corner = mesh->corners + 3 * t;
        for (int k = 0; k < 3 && size > 0; k++) {
            const Vec3 at = mesh->positions[corner[k]];
            const float angle = atan2f(size, dot(mesh->positions[corner[(k + 1) % 3]] - at,
                                                 mesh->positions[corner[(k + 2) % 3]] - at));
            mesh->normals[corner[k]] += area * (angle / size);
        }
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (length(mesh->normals[v]) > 0)
            mesh->normals[v] = normalize(mesh->normals[v]);
    return true;
}
