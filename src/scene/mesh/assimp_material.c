/* The materials of Assimp's formats. */
#include "scene/mesh/assimp.h"

#include <assimp/material.h>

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
static void read_map(const Import *import, const char *name, bool raw, bool needed,
                     Texture *bitmap) {
    Asset *asset = import->asset;
    for (unsigned i = 0; i < import->imported->mNumTextures; i++) {
        const struct aiTexture *inside = import->imported->mTextures[i];
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) != i
                           : strcmp(name, inside->mFilename.data) != 0)
            continue;
        char own[64];
        snprintf(own, sizeof own, "embedded texture %u%s", i,
                 strcasecmp(inside->achFormatHint, "tga") == 0 ? ".tga" : "");
        bitmap->image = asset_decode_image(
            asset, own, (Bytes){(const uint8_t *)inside->pcData, inside->mWidth}, raw);
        return;
    }
    asset_read_map(asset, asset->path, name, raw, needed, bitmap);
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
    read_map(import, name.data, type != aiTextureType_DIFFUSE,
             type == aiTextureType_DIFFUSE || type == aiTextureType_NORMALS, &bitmap);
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

uint32_t assimp_material(Asset *asset, const struct aiScene *imported, unsigned index,
                         bool painted) {
    const Import *import = &(Import){asset, imported, imported->mMaterials[index]};
    asset->has_looks |= !is_made_up(import);
    if (!asset->scene || is_made_up(import))
        return 0;
    name_what_is_not_shown(import);
    const Rgb colour = colour_of(import, AI_MATKEY_COLOR_DIFFUSE);
    struct aiString name = {0};
    aiGetMaterialString(import->source, AI_MATKEY_NAME, &name);
    Pbr pbr = {.ior = 1.5f,
               .name = asset_name(asset, name.data),
               .base = map_of(import, aiTextureType_DIFFUSE, colour)};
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
