#include "scene/mesh_file.h"

#include "base/file.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

static const float CREASE_DEGREES = 60;

const struct aiScene *import_file(Context *ctx, const char *path, bool crease) {
    SCOPED(file_unmap) Bytes bytes = {0};
    if (!file_map(ctx, path, &bytes)) /* It names the cause, which Assimp does not. */
        return NULL;

    unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                     aiProcess_SortByPType | aiProcess_PreTransformVertices;
    if (crease)
        steps |= aiProcess_GenSmoothNormals;
    if (has_extension(path, ".obj")) /* Assimp gives each corner of an OBJ a vertex of its own. */
        steps |= aiProcess_JoinIdenticalVertices;
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    const struct aiScene *imported = aiImportFileExWithProperties(path, steps, NULL, settings);
    aiReleasePropertyStore(settings);
    if (!imported)
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: not a readable mesh: %s", path,
                       aiGetErrorString());
    return imported;
}

void import_release(const struct aiScene **imported) { aiReleaseImport(TAKE(*imported)); }

static Vec3 to_vector(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

static uint32_t count_triangles(const struct aiMesh *part) {
    uint32_t count = 0;
    for (unsigned f = 0; f < part->mNumFaces; f++)
        count += part->mFaces[f].mNumIndices == 3;
    return count;
}

static void copy_vertex(const struct aiMesh *part, unsigned v, bool flip_v, Mesh *mesh, size_t to) {
    mesh->positions[to] = to_vector(part->mVertices[v]);
    if (part->mNormals && isfinite(sum3(to_vector(part->mNormals[v]))))
        mesh->normals[to] = to_vector(part->mNormals[v]);
    if (part->mTextureCoords[0]) {
        const struct aiVector3D uv = part->mTextureCoords[0][v];
        mesh->uvs[to] = (Vec2){uv.x, flip_v ? 1 - uv.y : uv.y};
    }
    if (part->mColors[0])
        mesh->colours[to] =
            (Rgb){part->mColors[0][v].r, part->mColors[0][v].g, part->mColors[0][v].b};
}

bool mesh_from_parts(Context *ctx, const char *path, struct aiMesh *const *parts, size_t count,
                     bool flip_v, Mesh *mesh) {
    size_t vertices = 0, triangles = 0;
    unsigned with = 0;
    for (size_t p = 0; p < count; p++) {
        const uint32_t own = count_triangles(parts[p]);
        if (own == 0)
            continue;
        triangles += own;
        vertices += parts[p]->mNumVertices;
        with |= (parts[p]->mNormals ? WITH_NORMALS : 0) |
                (parts[p]->mTextureCoords[0] ? WITH_UVS : 0) |
                (parts[p]->mColors[0] ? WITH_COLOURS : 0);
    }
    if (vertices > INT32_MAX || triangles > INT32_MAX)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: %zu triangles are too many", path, triangles);
    if (!mesh_new(ctx, (uint32_t)vertices, (uint32_t)triangles, with, mesh))
        return false;

    uint32_t first = 0, *corner = mesh->corners;
    for (size_t p = 0; p < count; p++) {
        const struct aiMesh *part = parts[p];
        if (count_triangles(part) == 0)
            continue;
        for (unsigned v = 0; v < part->mNumVertices; v++) {
            if (!isfinite(sum3(to_vector(part->mVertices[v]))))
                return fail(ctx, LUMAT_ERROR_FORMAT, "%s: a vertex is NaN or infinite", path);
            copy_vertex(part, v, flip_v, mesh, first + v);
        }
        for (unsigned f = 0; f < part->mNumFaces; f++)
            for (unsigned k = 0; k < 3 && part->mFaces[f].mNumIndices == 3; k++)
                *corner++ = first + part->mFaces[f].mIndices[k];
        first += part->mNumVertices;
    }
    return true;
}

bool mesh_read(Context *ctx, const char *path, bool flip_v, Mesh *mesh) {
    SCOPED(import_release) const struct aiScene *imported = import_file(ctx, path, false);
    return imported &&
           mesh_from_parts(ctx, path, imported->mMeshes, imported->mNumMeshes, flip_v, mesh) &&
           (mesh->triangle_count > 0 ||
            fail(ctx, LUMAT_ERROR_FORMAT, "%s: the mesh has no faces", path));
}
