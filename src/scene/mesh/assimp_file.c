/* FBX, COLLADA, STL and Assimp's other formats. */
#include "base/text/number.h"
#include "scene/mesh/assimp.h"
#include "scene/mesh/weld.h"
#include "scene/mesh/words.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <float.h>
#include <limits.h>

static void copy_vertex(const struct aiMesh *part, unsigned v, bool flip_v, Mesh *mesh) {
    mesh->positions[v] = to_vector(part->mVertices[v]);
    if (part->mNormals && isfinite(sum3(to_vector(part->mNormals[v]))))
        mesh->normals[v] = to_vector(part->mNormals[v]);
    if (part->mTextureCoords[0]) {
        const struct aiVector3D uv = part->mTextureCoords[0][v];
        mesh->uvs[v] = (Vec2){uv.x, flip_v ? 1 - uv.y : uv.y};
    }
    if (part->mColors[0])
        mesh->colours[v] = colour_of_codes(
            (Rgb){part->mColors[0][v].r, part->mColors[0][v].g, part->mColors[0][v].b});
}

static bool copy_mesh(Asset *asset, const struct aiMesh *part, Mesh *mesh) {
    uint32_t triangles = 0;
    for (unsigned f = 0; f < part->mNumFaces; f++)
        triangles += part->mFaces[f].mNumIndices == 3;
    if (triangles < part->mNumFaces)
        asset_warn(asset, LINES_ARE_LEFT_OUT);
    const unsigned with = (part->mNormals ? WITH_NORMALS : 0) |
                          (part->mTextureCoords[0] ? WITH_UVS : 0) |
                          (part->mColors[0] ? WITH_COLOURS : 0);
    if (!asset_check_triangles(asset, triangles) ||
        !asset_check(asset, mesh_new(asset->ctx, part->mNumVertices, triangles, with, mesh)))
        return false;
    for (unsigned v = 0; v < part->mNumVertices; v++)
        copy_vertex(part, v, asset->flip_v, mesh);
    uint32_t *corner = mesh->corners;
    for (unsigned f = 0; f < part->mNumFaces; f++)
        for (unsigned k = 0; k < 3 && part->mFaces[f].mNumIndices == 3; k++)
            *corner++ = part->mFaces[f].mIndices[k];
    return true;
}

typedef struct {
    const struct aiScene *imported;
    Posed posed;
    uint32_t (*materials)[2]; /* From 1, for each one without vertex colours and with them. */
    uint32_t *objects;        /* From 1, for each mesh that nodes can share. */
} Builder;

static void builder_free(Builder *builder) {
    posed_free(&builder->posed);
    free(builder->materials);
    free(builder->objects);
}

static bool add_object(Builder *builder, const PosedNode *node, const struct aiMesh *part) {
    Asset *asset = builder->posed.asset;
    SCOPED(mesh_free) Mesh mesh = {0};
    Object *object = asset_add_object(asset);
    Transform placement;
    if (!object || !copy_mesh(asset, part, &mesh) ||
        !assimp_deform(&builder->posed, node, part, &mesh, &placement) ||
        !asset_check(asset, !asset->scene || mesh_crease(asset->ctx, &mesh)))
        return false;
    uint32_t *material = &builder->materials[part->mMaterialIndex][mesh.colours != NULL];
    if (!*material)
        *material =
            assimp_material(asset, builder->imported, part->mMaterialIndex, mesh.colours != NULL);
    return asset_add_part(asset, object, &mesh, *material) &&
           asset_place(asset, object, &placement);
}

static bool place_meshes(Builder *builder, const PosedNode *node) {
    Asset *asset = builder->posed.asset;
    for (unsigned m = 0; m < node->node->mNumMeshes && !asset->failed; m++) {
        const struct aiMesh *part = builder->imported->mMeshes[node->node->mMeshes[m]];
        uint32_t *shared = &builder->objects[node->node->mMeshes[m]];
        if (*shared)
            asset_place(asset, &asset->objects.items[*shared - 1], &node->to_world);
        else if (add_object(builder, node, part) && part->mNumBones == 0 &&
                 part->mNumAnimMeshes == 0)
            *shared = (uint32_t)asset->objects.count;
    }
    return !asset->failed;
}

/* From version 5.3, Assimp gives half of an FBX camera's field of view. */
static void add_cameras(const Builder *builder) {
    Asset *asset = builder->posed.asset;
    const bool is_half = has_extension(asset->path, ".fbx") &&
                         100 * aiGetVersionMajor() + aiGetVersionMinor() >= 503;
    for (unsigned c = 0; c < builder->imported->mNumCameras; c++) {
        const struct aiCamera *camera = builder->imported->mCameras[c];
        const PosedNode *node = posed_node(&builder->posed, camera->mName.data);
        const Vec3 position = to_vector(camera->mPosition);
        Transform own;
        if (!node || !look_at(point_of(position), point_of(position - to_vector(camera->mLookAt)),
                              point_of(to_vector(camera->mUp)), &own))
            continue;
        const Transform to_world = transform_then(&own, &node->to_world);
        const Lens lens = {.fov = camera->mHorizontalFOV * (is_half ? 360 : 180) / M_PI,
                           .far = INFINITY,
                           .size = size_of_aspect(camera->mAspect > 0 ? camera->mAspect : 1)};
        asset_add_camera(asset, (AssetCamera){{camera->mName.data}, c, lens}, &to_world);
    }
}

static bool add_nodes(Asset *asset, Bytes file, const struct aiScene *imported,
                      const Transform *root) {
    SCOPED(builder_free)
    Builder builder = {
        imported, .materials = allocate(asset->ctx, imported->mNumMaterials, sizeof(uint32_t[2])),
        .objects = allocate(asset->ctx, imported->mNumMeshes, sizeof(uint32_t))};
    if (!asset_check(asset, builder.materials && builder.objects) ||
        !assimp_pose(asset, file, imported, root, &builder.posed))
        return false;
    for (size_t n = 0; n < builder.posed.nodes.count; n++)
        if (!place_meshes(&builder, &builder.posed.nodes.items[n]))
            return false;
    add_cameras(&builder);
    return !asset->failed;
}

static int setting(const struct aiScene *imported, const char *key, int fallback) {
    const struct aiMetadata *settings = imported->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++)
        if (strcmp(settings->mKeys[i].data, key) == 0 && settings->mValues[i].mType == AI_INT32)
            return *(const int32_t *)settings->mValues[i].mData;
    return fallback;
}

static Vec3 fbx_axis(const struct aiScene *imported, const char *key, const char *sign_key) {
    Vec3 axis = {0};
    axis[clamp_i(setting(imported, key, 0), X, Z)] = setting(imported, sign_key, 1) < 0 ? -1 : 1;
    return axis;
}

/* An FBX file names its axes, and its root has no transform. Assimp 6 gives it one that turns and
 * scales it, and Assimp 5 does not. This turns it upright in its own units, with either. */
static Transform root_transform(const struct aiScene *imported) {
    if (setting(imported, "UpAxis", -1) < 0)
        return transform_of(&imported->mRootNode->mTransformation);
    const Vec3 right = fbx_axis(imported, "CoordAxis", "CoordAxisSign"),
               up = fbx_axis(imported, "UpAxis", "UpAxisSign");
    if (dot(right, up) != 0)
        return IDENTITY;
    const Vec3 named = fbx_axis(imported, "FrontAxis", "FrontAxisSign");
    const Vec3 front = dot(named, cross(right, up)) != 0 ? named : cross(right, up);
    return (Transform){
        {{right[X], right[Y], right[Z]}, {up[X], up[Y], up[Z]}, {front[X], front[Y], front[Z]}}};
}

static void import_release(const struct aiScene **imported) { aiReleaseImport(*imported); }

static const unsigned STEPS = aiProcess_ValidateDataStructure | aiProcess_Triangulate;

/* Assimp reads every number as a float. This is the origin that a mesh needed, if the steps between
 * floats are more than a thousandth of a typical edge, and otherwise zero. */
static Point origin_that_was_needed(const struct aiScene *imported) {
    for (unsigned m = 0; m < imported->mNumMeshes; m++) {
        const struct aiMesh *mesh = imported->mMeshes[m];
        Box box = EMPTY_BOX;
        double edges = 0;
        for (unsigned v = 0; v < mesh->mNumVertices; v++)
            box_add(&box, point_of(to_vector(mesh->mVertices[v])));
        for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces;
             face++)
            edges += length(to_vector(mesh->mVertices[face->mIndices[0]]) -
                            to_vector(mesh->mVertices[face->mIndices[face->mNumIndices - 1]]));
        const Point origin = origin_for(&box);
        if (FLT_EPSILON * largest(abs3(vector_of(origin))) > 1e-3 * edges / mesh->mNumFaces)
            return origin;
    }
    return (Point){{0}};
}

/* Copies a text STL or OFF file with its vertices measured from `origin`. Each is on its own line.
 */
static void copy_recentred(Words *words, bool is_stl, Point origin, FILE *copy) {
    double vertices_left = NAN; /* Of an OFF file, whose first number counts them. */
    do {
        const uint8_t *line = words->at;
        Words start = *words;
        const Bytes first = next_word(words);
        const bool has_number = first.size > 0 && !isnan(word_number(words, first)),
                   is_vertex =
                       is_stl ? word_is(first, "vertex") : has_number && vertices_left-- > 0;
        if (!is_stl && isnan(vertices_left) && first.size > 0 && !has_signature(first, "#"))
            vertices_left = word_number(words, has_number ? first : next_word(words));
        if (is_vertex) {
            *words = is_stl ? *words : start;
            fputs(is_stl ? "vertex " : "", copy);
            for (int axis = X; axis <= Z; axis++)
                print_plain(copy, "%.9g ", word_number(words, next_word(words)) - origin.at[axis]);
            line = words->at;
        }
        while (next_word(words).size > 0)
            continue;
        fwrite(line, 1, (size_t)(words->at - line), copy), fputc('\n', copy);
    } while (next_line(words));
}

static const struct aiScene *import_recentred(Asset *asset, Bytes bytes) {
    const bool is_stl = has_extension(asset->path, ".stl");
    if (!is_stl && !has_extension(asset->path, ".off")) {
        asset_reject(asset, LUMAT_ERROR_UNSUPPORTED,
                     "the mesh lies too far from its origin, at %.0f,%.0f,%.0f, for this format to "
                     "be read without steps; save it as OBJ or PLY, or move it to the origin",
                     asset->origin.at[X], asset->origin.at[Y], asset->origin.at[Z]);
        return NULL;
    }
    SCOPED(words_close) Words words = {0};
    SCOPED_MEMORY char *text = NULL;
    size_t size = 0;
    FILE *copy = words_open(asset->ctx, bytes, &words) ? open_memstream(&text, &size) : NULL;
    if (copy)
        copy_recentred(&words, is_stl, asset->origin, copy);
    if (copy && fclose(copy) == 0 && size <= UINT_MAX)
        return aiImportFileFromMemory(text, (unsigned)size, STEPS, is_stl ? "stl" : "off");
    asset_reject(asset, LUMAT_ERROR_MEMORY, "out of memory");
    return NULL;
}

/* These hold floats themselves, so nothing is lost in reading them. */
static bool holds_floats(const char *path, Bytes bytes) {
    return has_extension(path, ".3ds") ||
           (has_extension(path, ".stl") && memchr(bytes.data, 0, bytes.size));
}

bool read_through_assimp(Asset *asset, Bytes bytes) {
    SCOPED(import_release) const struct aiScene *imported = aiImportFile(asset->path, STEPS);
    if (imported && !holds_floats(asset->path, bytes))
        asset->origin = origin_that_was_needed(imported);
    if (!is_zero(asset->origin)) {
        aiReleaseImport(imported);
        imported = import_recentred(asset, bytes);
    }
    if (!imported)
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "not a readable mesh: %s", aiGetErrorString());
    const Transform own = root_transform(imported), back = translation(asset->origin),
                    root = transform_then(&back, &own);
    return add_nodes(asset, bytes, imported, &root);
}
