#include "scene/bare/mesh_file.h"

#include "base/limits.h"
#include "scene/mesh/points.h"

/* Assimp reads the files of Blender 2. */
static bool comes_through_blender(const char *path, Bytes bytes) {
    static const char *const EXTENSIONS[] = {".usd", ".usda", ".usdc", ".usdz", ".abc", ".blend"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (has_extension(path, EXTENSIONS[i]) && !has_signature(bytes, "BLENDER-v2"))
            return true;
    return false;
}

static bool read_format(Asset *asset, Bytes bytes) {
    if (has_signature(bytes, "ply\n") || has_signature(bytes, "ply\r") ||
        has_extension(asset->path, ".ply"))
        return read_ply(asset, bytes);
    if (has_signature(bytes, "glTF") || has_extension(asset->path, ".gltf") ||
        has_extension(asset->path, ".glb"))
        return read_gltf(asset, bytes);
    if (comes_through_blender(asset->path, bytes))
        return asset_fail(
            asset, LUMAT_ERROR_UNSUPPORTED,
            "USD, Alembic and .blend files come in through Blender: run \"blender -b -P "
            "blender_gltf.py -- FILE shot.glb\", with that script from lumat's examples");
    return has_extension(asset->path, ".obj") ? read_obj(asset, bytes)
                                              : read_through_assimp(asset, bytes);
}

typedef struct {
    double stored, shown; /* Triangles. */
    double vertices;      /* Shown. */
    unsigned with;
} Totals;

static Totals totals_of(const Asset *asset) {
    Totals totals = {0};
    for (size_t i = 0; i < asset->objects.count; i++) {
        const Object *object = &asset->objects.items[i];
        for (size_t p = 0; p < object->parts.count; p++) {
            const Mesh *mesh = &object->parts.items[p].mesh;
            totals.stored += mesh->triangle_count;
            totals.shown += (double)object->placements.count * mesh->triangle_count;
            totals.vertices += (double)object->placements.count * mesh->vertex_count;
            totals.with |= (mesh->normals ? WITH_NORMALS : 0) | (mesh->uvs ? WITH_UVS : 0) |
                           (mesh->colours ? WITH_COLOURS : 0);
        }
    }
    return totals;
}

bool asset_read(Asset *asset) {
    SCOPED(file_unmap) Bytes bytes = {0};
    if (!file_map(asset->ctx, asset->path, &bytes))
        return false;
    if (bytes.size > MAX_MESH_BYTES)
        return asset_fail(asset, LUMAT_ERROR_LIMIT, "the mesh is past the limit of %d bytes",
                          MAX_MESH_BYTES);
    if (!read_format(asset, bytes) || asset->failed)
        return false;
    const Totals totals = totals_of(asset);
    return asset_check_triangles(asset, totals.stored) &&
           (totals.shown > 0 || asset_fail(asset, LUMAT_ERROR_FORMAT, "the mesh has no faces"));
}

/* `whole` has room for the part, and counts what it holds so far. */
static void append(const Mesh *part, const Transform *to_world, Mesh *whole) {
    const size_t first = whole->vertex_count, count = part->vertex_count;
    Mesh copy = {part->vertex_count, part->triangle_count, whole->positions + first,
                 part->normals ? whole->normals + first : NULL,
                 .corners = whole->corners + 3 * (size_t)whole->triangle_count};
    memcpy(copy.positions, part->positions, count * sizeof(Vec3));
    if (copy.normals)
        memcpy(copy.normals, part->normals, count * sizeof(Vec3));
    if (part->uvs)
        memcpy(whole->uvs + first, part->uvs, count * sizeof(Vec2));
    if (part->colours)
        memcpy(whole->colours + first, part->colours, count * sizeof(Rgb));
    for (size_t c = 0; c < 3 * (size_t)part->triangle_count; c++)
        copy.corners[c] = part->corners[c] + (uint32_t)first;
    mesh_transform(&copy, to_world);
    if (is_mirror(to_world))
        mesh_reverse_winding(&copy);
    whole->vertex_count += part->vertex_count, whole->triangle_count += part->triangle_count;
}

static bool join_parts(Asset *asset, Point origin, Mesh *mesh) {
    const Totals totals = totals_of(asset);
    if (!asset_check_triangles(asset, fmax(totals.shown, totals.vertices / 3)) ||
        !mesh_new(asset->ctx, (uint32_t)totals.vertices, (uint32_t)totals.shown, totals.with, mesh))
        return false;
    mesh->vertex_count = mesh->triangle_count = 0;
    for (size_t i = 0; i < asset->objects.count; i++) {
        const Object *object = &asset->objects.items[i];
        for (size_t p = 0; p < object->parts.count; p++)
            for (size_t k = 0; k < object->placements.count; k++) {
                Transform to_world = object->placements.items[k];
                transform_measure_from(&to_world, origin);
                append(&object->parts.items[p].mesh, &to_world, mesh);
            }
    }
    return true;
}

/* As an OBJ or a PLY file is: one part, at the asset's origin. */
static bool is_one_mesh(const Asset *asset) {
    const Object *only = asset->objects.items;
    bool one = asset->objects.count == 1 && only->parts.count == 1 && only->placements.count == 1;
    for (int row = 0; one && row < 3; row++)
        for (int column = 0; column < 4; column++)
            one &= only->placements.items->m[row][column] ==
                   (column < 3 ? row == column : asset->origin.at[row]);
    return one;
}

bool asset_join(Asset *asset, Mesh *mesh, Point *origin) {
    if (!is_one_mesh(asset)) {
        const Box box = asset_bounds(asset);
        return join_parts(asset, *origin = origin_for(&box), mesh);
    }
    *origin = asset->origin;
    *mesh = asset->objects.items->parts.items->mesh;
    asset->objects.items->parts.count = 0;
    return true;
}

bool mesh_read(Context *ctx, const char *path, Mesh *mesh, Point *origin) {
    SCOPED(asset_free) Asset asset = {ctx, path};
    return asset_read(&asset) && asset_join(&asset, mesh, origin);
}
