/* FBX, COLLADA, STL and Assimp's other formats. */
#include "base/text/number.h"
#include "scene/mesh/asset.h"
#include "scene/mesh/weld.h"
#include "scene/mesh/words.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <float.h>
#include <limits.h>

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
    return add_objects(asset, imported) && place(asset, imported->mRootNode, &root);
}
