/* FBX, COLLADA, STL and Assimp's other formats. */
#include "base/claims.h"
#include "scene/crease.h"
#include "scene/formats.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

typedef struct {
    Asset *asset;
    const struct aiScene *imported;
    const struct aiMaterial *source;
} Import;

static bool number_of(const Import *import, const char *key, unsigned type, unsigned index,
                      float *value) {
    return aiGetMaterialFloatArray(import->source, key, type, index, value, NULL) ==
           aiReturn_SUCCESS;
}

static Rgb colour_of(const Import *import, const char *key, unsigned type, unsigned index) {
    struct aiColor4D colour = {0, 0, 0, 0};
    aiGetMaterialColor(import->source, key, type, index, &colour);
    return max3((Rgb){colour.r, colour.g, colour.b}, BLACK);
}

/* "*3" is the fourth image inside the file. FBX names those as it does files. */
static const Image *read_map(const Import *import, const char *name, bool raw, bool needed) {
    Asset *asset = import->asset;
    for (unsigned i = 0; i < import->imported->mNumTextures; i++) {
        const struct aiTexture *inside = import->imported->mTextures[i];
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) != i
                           : strcmp(name, inside->mFilename.data) != 0)
            continue;
        char own[64];
        snprintf(own, sizeof own, "embedded texture %u", i);
        return asset_decode_image(asset, own,
                                  (Bytes){(const uint8_t *)inside->pcData, inside->mWidth}, raw);
    }
    return needed ? asset_read_image(asset, asset->path, name, raw)
                  : asset_try_image(asset, asset->path, name, raw);
}

static Wrap wrap_of(enum aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Clamp    ? WRAP_CLAMP
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_REPEAT;
}

/* NULL if the material has no map of this type. */
static const Texture *map_of(const Import *import, enum aiTextureType type, Rgb tint) {
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(import->source, type, 0, &name, NULL, NULL, NULL, NULL, modes, NULL) !=
        aiReturn_SUCCESS)
        return NULL;
    Texture bitmap = texture_of(TEXTURE_BITMAP, tint);
    bitmap.wrap = wrap_of(modes[0]), bitmap.wrap_v = wrap_of(modes[1]), bitmap.has_wrap_v = true;
    bitmap.image = read_map(import, name.data, type != aiTextureType_DIFFUSE,
                            type == aiTextureType_DIFFUSE || type == aiTextureType_NORMALS);
    return bitmap.image ? asset_texture(import->asset, bitmap) : NULL;
}

static const Texture *map_or(const Import *import, enum aiTextureType type, float stand_in) {
    const Texture *map = map_of(import, type, WHITE);
    return map ? map : asset_constant(import->asset, splat3(clamp_f(stand_in, 0, 1)));
}

/* For a file that has no material, Assimp makes up one of this name, in a grey of its own. */
static bool is_made_up(const Import *import) {
    struct aiString name = {0};
    aiGetMaterialString(import->source, AI_MATKEY_NAME, &name);
    const Rgb colour = colour_of(import, AI_MATKEY_COLOR_DIFFUSE);
    return strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 &&
           aiGetMaterialTextureCount(import->source, aiTextureType_DIFFUSE) == 0 &&
           (is_black(colour - 0.6f) || is_black(colour - 0.8f) || is_black(colour - 1));
}

static void name_what_is_not_shown(const Import *import) {
    static const struct {
        enum aiTextureType type;
        const char *name;
    } MAPS[] = {{aiTextureType_SPECULAR, "specular"}, {aiTextureType_SHININESS, "shininess"},
                {aiTextureType_EMISSIVE, "emission"}, {aiTextureType_OPACITY, "opacity"},
                {aiTextureType_HEIGHT, "bump"},       {aiTextureType_DISPLACEMENT, "displacement"}};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++)
        if (aiGetMaterialTextureCount(import->source, MAPS[i].type) > 0)
            asset_warn(import->asset, "%s maps are ignored in this format", MAPS[i].name);
    float opacity = 1, glow = 1;
    number_of(import, AI_MATKEY_OPACITY, &opacity);
    number_of(import, AI_MATKEY_EMISSIVE_INTENSITY, &glow);
    if (opacity < 1)
        asset_warn(import->asset, "transparency is ignored in this format");
    if (!is_black(colour_of(import, AI_MATKEY_COLOR_EMISSIVE) * glow))
        asset_warn(import->asset, "emission is ignored in this format");
}

static uint32_t add_material(const Import *import, bool painted) {
    Asset *asset = import->asset;
    if (!asset->scene || is_made_up(import))
        return 0;
    name_what_is_not_shown(import);
    const Rgb colour = colour_of(import, AI_MATKEY_COLOR_DIFFUSE);
    Pbr pbr = {.ior = 1.5f, .base = map_of(import, aiTextureType_DIFFUSE, colour)};
    if (!pbr.base)
        pbr.base = asset_texture(
            asset, texture_of(painted ? TEXTURE_VERTEX_COLOUR : TEXTURE_CONSTANT, colour));
    pbr.normal = map_of(import, aiTextureType_NORMALS, WHITE);
    float metalness = 0, roughness = 1, exponent = 0;
    if (number_of(import, AI_MATKEY_METALLIC_FACTOR, &metalness) ||
        aiGetMaterialTextureCount(import->source, aiTextureType_METALNESS) > 0) {
        number_of(import, AI_MATKEY_ROUGHNESS_FACTOR, &roughness);
        pbr.model = PBR_METALLIC_ROUGHNESS;
        pbr.roughness = map_or(import, aiTextureType_DIFFUSE_ROUGHNESS, roughness);
        pbr.metalness = map_or(import, aiTextureType_METALNESS, metalness);
    } else if (number_of(import, AI_MATKEY_SHININESS, &exponent) && exponent > 0 &&
               !is_black(colour_of(import, AI_MATKEY_COLOR_SPECULAR))) {
        pbr.model = PBR_PLASTIC;
        pbr.roughness = asset_constant(asset, splat3(roughness_of_phong(exponent)));
    }
    return asset_add_material(asset, pbr);
}

static Vec3 to_vector(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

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
    return asset_check(asset, !asset->scene || mesh_crease(asset->ctx, mesh));
}

/* Each of Assimp's meshes is an object. */
static bool add_objects(Asset *asset, const struct aiScene *imported) {
    /* From 1, for each material without vertex colours and with them. */
    SCOPED_MEMORY uint32_t(*known)[2] =
        allocate(asset->ctx, imported->mNumMaterials, sizeof *known);
    for (unsigned m = 0; known && m < imported->mNumMeshes; m++) {
        const struct aiMesh *part = imported->mMeshes[m];
        SCOPED(mesh_free) Mesh mesh = {0};
        Object *object = asset_add_object(asset);
        if (!object || !copy_mesh(asset, part, &mesh))
            return false;
        const Import import = {asset, imported, imported->mMaterials[part->mMaterialIndex]};
        uint32_t *material = &known[part->mMaterialIndex][mesh.colours != NULL];
        if (!*material)
            *material = add_material(&import, mesh.colours != NULL);
        asset_add_part(asset, object, &mesh, *material);
    }
    return asset_check(asset, known != NULL);
}

static Transform transform_of(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (Transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static bool place(Asset *asset, const struct aiNode *node, const Transform *to_world) {
    for (unsigned m = 0; m < node->mNumMeshes; m++)
        if (!asset_place(asset, &asset->objects.items[node->mMeshes[m]], to_world))
            return false;
    for (unsigned c = 0; c < node->mNumChildren; c++) {
        const Transform own = transform_of(node->mChildren[c]),
                        child = transform_then(&own, to_world);
        if (!place(asset, node->mChildren[c], &child))
            return false;
    }
    return true;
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
        return transform_of(imported->mRootNode);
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

bool read_through_assimp(Asset *asset) {
    struct stat status;
    if (stat(asset->path, &status) == 0 &&
        !asset_check(asset, check_unclaimed(asset->ctx, asset->path, &status)))
        return false;
    SCOPED(import_release)
    const struct aiScene *imported =
        aiImportFile(asset->path, aiProcess_ValidateDataStructure | aiProcess_Triangulate);
    if (!imported)
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "not a readable mesh: %s", aiGetErrorString());
    const Transform root = root_transform(imported);
    return add_objects(asset, imported) && place(asset, imported->mRootNode, &root);
}
