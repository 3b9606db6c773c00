#include "scene/mesh.h"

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
    for (size_t i = 0; i < mesh->attributes.count; i++)
        free(mesh->attributes.items[i].values);
    free(mesh->attributes.items);
    *mesh = (Mesh){0};
}

Vec3 *mesh_add_attribute(Context *ctx, Mesh *mesh, AttributeName name, bool per_face) {
    SCOPED_MEMORY Vec3 *values =
        allocate(ctx, per_face ? mesh->triangle_count : mesh->vertex_count, sizeof(Vec3));
    return values && LIST_PUSH(ctx, &mesh->attributes, (MeshAttribute){name, per_face, values})
               ? TAKE(values)
               : NULL;
}

const MeshAttribute *mesh_attribute(const Mesh *mesh, const AttributeName *name) {
    for (size_t i = 0; i < mesh->attributes.count; i++)
        if (strcmp(mesh->attributes.items[i].name.text, name->text) == 0)
            return &mesh->attributes.items[i];
    return NULL;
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
    mesh_reverse_winding(mesh);
    return true;
}

/* A mirror turns the bitangent round. */
static Vec3 transform_tangent(const Transform *transform, Vec3 tangent) {
    Vec3 moved = transform_column(transform, X) * tangent[X] +
                 transform_column(transform, Y) * tangent[Y] +
                 transform_column(transform, Z) * tangent[Z];
    if (length(moved) > 0)
        moved = normalize(moved);
    moved[3] = is_mirror(transform) ? -tangent[3] : tangent[3];
    return moved;
}

void vertex_transform(Mesh *mesh, size_t v, const Transform *transform) {
    mesh->positions[v] = vector_of(transform_point(transform, point_of(mesh->positions[v])));
    if (mesh->normals)
        mesh->normals[v] = transform_normal(transform, mesh->normals[v]);
    if (mesh->tangents)
        mesh->tangents[v] = transform_tangent(transform, mesh->tangents[v]);
}

void mesh_transform(Mesh *mesh, const Transform *transform) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        vertex_transform(mesh, v, transform);
}

void mesh_reverse_winding(Mesh *mesh) {
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t *corner = mesh->corners + 3 * t;
        memcpy(corner, (uint32_t[]){corner[0], corner[2], corner[1]}, 3 * sizeof *corner);
    }
}

Vec3 angle_weighted_normal(const Mesh *mesh, size_t corner) {
    const uint32_t *vertices = mesh->corners + corner / 3 * 3;
    const Vec3 area = triangle_area_vector(mesh, corner / 3);
    const Vec3 at = mesh->positions[mesh->corners[corner]];
    const float size = length(area);
    const float angle = atan2f(size, dot(mesh->positions[vertices[(corner + 1) % 3]] - at,
                                         mesh->positions[vertices[(corner + 2) % 3]] - at));
    return size > 0 ? area * (angle / size) : BLACK;
}

bool mesh_smooth(Context *ctx, Mesh *mesh) {
    free(mesh->normals);
    mesh->normals = allocate(ctx, mesh->vertex_count, sizeof(Vec3));
    if (!mesh->normals)
        return false;
    for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
        mesh->normals[mesh->corners[c]] += angle_weighted_normal(mesh, c);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (length(mesh->normals[v]) > 0)
            mesh->normals[v] = normalize(mesh->normals[v]);
    return true;
}
