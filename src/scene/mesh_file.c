#include "scene/mesh_file.h"

#include "base/limits.h"
#include "scene/ply_check.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

static const float CREASE_DEGREES = 60;

static Vec3 to_vector(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

static bool is_finite(const struct aiScene *imported) {
    for (unsigned m = 0; m < imported->mNumMeshes; m++)
        for (unsigned v = 0; v < imported->mMeshes[m]->mNumVertices; v++)
            if (!isfinite(sum3(to_vector(imported->mMeshes[m]->mVertices[v]))))
                return false;
    return true;
}

static const struct aiScene *unreadable(Context *ctx, const char *path, const char *cause) {
    record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: not a readable mesh: %s", path, cause);
    return NULL;
}

static bool fail_too_large(Context *ctx, const char *path) {
    return fail(ctx, LUMAT_ERROR_LIMIT,
                "%s: the mesh is past the limit of %d triangles or %d bytes", path, MAX_TRIANGLES,
                MAX_MESH_BYTES);
}

const struct aiScene *import_file(Context *ctx, const char *path, bool crease) {
    SCOPED(file_unmap) Bytes bytes = {0};
    if (!file_map(ctx, path, &bytes)) /* It names the cause, which Assimp does not. */
        return NULL;
    if (bytes.size > MAX_MESH_BYTES || ply_face_count(bytes) > MAX_TRIANGLES) {
        fail_too_large(ctx, path);
        return NULL;
    }
    if (!ply_is_whole(bytes))
        return unreadable(ctx, path, "the file is cut off");

    /* Give a false newline a true one before it, for Assimp to skip. */
    const size_t newline = ply_false_newline(bytes);
    SCOPED_MEMORY char *mended = allocate(ctx, newline ? bytes.size + 1 : 0, 1);
    if (!mended)
        return NULL;
    if (newline) {
        memcpy(mended, bytes.data, newline);
        memcpy(mended + newline, bytes.data + newline - 1, bytes.size - newline + 1);
    }

    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEGREES);
    const unsigned placing = aiProcess_ValidateDataStructure | aiProcess_PreTransformVertices;
    SCOPED(import_release)
    const struct aiScene *imported =
        newline ? aiImportFileFromMemoryWithProperties(mended, (unsigned)bytes.size + 1, placing,
                                                       "ply", settings)
                : aiImportFileExWithProperties(path, placing, NULL, settings);
    aiReleasePropertyStore(settings);
    if (!imported)
        return unreadable(ctx, path, aiGetErrorString());
    if (!is_finite(imported)) /* Later steps would hide it. */
        return unreadable(ctx, path, "a vertex is NaN or infinite");

    unsigned steps = aiProcess_Triangulate | aiProcess_SortByPType;
    if (crease)
        steps |= aiProcess_GenSmoothNormals;
    if (has_extension(path, ".obj")) /* Assimp gives each corner of an OBJ a vertex of its own. */
        steps |= aiProcess_JoinIdenticalVertices;
    const struct aiScene *finished = aiApplyPostProcessing(TAKE(imported), steps);
    return finished ? finished : unreadable(ctx, path, "its faces cannot be made into triangles");
}

void import_release(const struct aiScene **imported) { aiReleaseImport(TAKE(*imported)); }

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
    if (vertices > INT32_MAX || triangles > MAX_TRIANGLES)
        return fail_too_large(ctx, path);
    if (!mesh_new(ctx, (uint32_t)vertices, (uint32_t)triangles, with, mesh))
        return false;

    uint32_t first = 0, *corner = mesh->corners;
    for (size_t p = 0; p < count; p++) {
        const struct aiMesh *part = parts[p];
        if (count_triangles(part) == 0)
            continue;
        for (unsigned v = 0; v < part->mNumVertices; v++)
            copy_vertex(part, v, flip_v, mesh, first + v);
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
