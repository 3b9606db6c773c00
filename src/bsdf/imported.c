#include "bsdf/imported.h"

#include "bsdf/material.h"
#include "bsdf/microfacet.h"
#include "bsdf/models.h"
#include "image/codec.h"

#include <assimp/material.h>
#include <assimp/scene.h>
#include <string.h>

static const float COAT_IOR = 1.5f, SMOOTHEST = 0.01f;

typedef struct {
    Context *ctx;
    Scene *scene;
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

static const Texture *constant(const Import *import, Rgb colour) {
    return scene_add_texture(import->ctx, import->scene, texture_of(TEXTURE_CONSTANT, colour));
}

/* "*3" is the fourth image inside the file. Any other name is a file beside it. */
static Image *read_map(const Import *import, char *name, Decoding decoding) {
    const unsigned long index =
        name[0] == '*' ? strtoul(name + 1, NULL, 10) : import->imported->mNumTextures;
    if (index < import->imported->mNumTextures) {
        const struct aiTexture *inside = import->imported->mTextures[index];
        const Bytes bytes = {(const uint8_t *)inside->pcData, inside->mWidth};
        return image_decode(import->ctx, "an embedded texture", bytes, decoding);
    }
    for (char *slash = strchr(name, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    SCOPED_MEMORY char *path = path_beside(import->ctx, import->scene->name, name);
    return path ? image_read(import->ctx, path, decoding) : NULL;
}

/* Leaves `*image` NULL if the material has no map of this type. */
static bool map_of(const Import *import, enum aiTextureType type, bool raw, Image **image,
                   Wrap *wrap) {
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(import->source, type, 0, &name, NULL, NULL, NULL, NULL, modes, NULL) !=
        aiReturn_SUCCESS)
        return true;
    *wrap = modes[0] == aiTextureMapMode_Clamp    ? WRAP_CLAMP
            : modes[0] == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                                  : WRAP_REPEAT;
    *image = read_map(import, name.data, (Decoding){.raw = raw, .no_alpha = true});
    if (!*image)
        locate_failure(import->ctx, "%s", import->scene->name);
    return *image != NULL;
}

/* Leaves `*texture` as it is if the material has no map of this type. */
static bool bitmap_of(const Import *import, enum aiTextureType type, Rgb tint,
                      const Texture **texture) {
    Texture bitmap = texture_of(TEXTURE_BITMAP, tint);
    Image *image = NULL;
    if (!map_of(import, type, type == aiTextureType_NORMALS, &image, &bitmap.wrap))
        return false;
    if (!image)
        return true;
    bitmap.image = scene_add_image(import->ctx, import->scene, image);
    *texture = bitmap.image ? scene_add_texture(import->ctx, import->scene, bitmap) : NULL;
    return *texture != NULL;
}

/* glTF multiplies its roughness and metalness by the green and blue of one map. Take their means.
 */
static bool apply_metal_roughness_map(const Import *import, float *roughness, float *metalness) {
    SCOPED_IMAGE Image *map = NULL;
    Wrap wrap;
    if (!map_of(import, aiTextureType_UNKNOWN, true, &map, &wrap))
        return false;
    if (!map)
        return true;
    SCOPED_IMAGE Image *mean = image_resample(import->ctx, map, (Size){1, 1}, false);
    if (!mean)
        return false;
    *roughness *= mean->pixels[1];
    *metalness *= mean->pixels[2];
    return true;
}

static bool choose_model(const Import *import, const Texture *colour, bool plain,
                         Material *material) {
    float roughness = 1, metalness = 0, exponent = 0, alpha;
    if (number_of(import, AI_MATKEY_METALLIC_FACTOR, &metalness) &&
        number_of(import, AI_MATKEY_ROUGHNESS_FACTOR, &roughness) && !plain) {
        if (!apply_metal_roughness_map(import, &roughness, &metalness))
            return false;
        alpha = square(roughness);
    } else if (number_of(import, AI_MATKEY_SHININESS, &exponent) && exponent > 0 &&
               !is_black(colour_of(import, AI_MATKEY_COLOR_SPECULAR)) && !plain) {
        alpha = sqrtf(2 / (exponent + 2)); /* The width of a Phong highlight. */
    } else {
        *material = (Material){BSDF_DIFFUSE, {[DIFFUSE_REFLECTANCE] = colour}};
        return true;
    }
    alpha = clamp_f(alpha, SMOOTHEST, 1);
    const Texture *width = constant(import, splat3(alpha));
    const Texture *one = constant(import, WHITE), *zero = constant(import, BLACK);
    if (metalness > 0.5f)
        *material = (Material){BSDF_CONDUCTOR,
                               {[CONDUCTOR_SPECULAR] = colour,
                                [CONDUCTOR_ETA] = zero,
                                [CONDUCTOR_K] = one,
                                [CONDUCTOR_ALPHA_U] = width},
                               {[CONDUCTOR_DISTRIBUTION] = GGX}};
    else
        *material = (Material){BSDF_PLASTIC,
                               {[PLASTIC_DIFFUSE] = colour, [PLASTIC_SPECULAR] = one},
                               {[PLASTIC_DISTRIBUTION] = GGX,
                                [PLASTIC_ALPHA] = alpha,
                                [PLASTIC_IOR] = COAT_IOR,
                                [PLASTIC_LOSSLESS] = true}};
    return width && one && zero;
}

/* True for the material that Assimp makes up when a file has none. */
static bool is_plain(const Import *import) {
    struct aiString name = {0};
    aiGetMaterialString(import->source, AI_MATKEY_NAME, &name);
    float metalness = 1, roughness = 1;
    number_of(import, AI_MATKEY_METALLIC_FACTOR, &metalness);
    number_of(import, AI_MATKEY_ROUGHNESS_FACTOR, &roughness);
    return strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 ||
           (name.length == 0 && metalness == 1 && roughness == 1 &&
            aiGetMaterialTextureCount(import->source, aiTextureType_UNKNOWN) == 0 &&
            is_black(colour_of(import, AI_MATKEY_COLOR_DIFFUSE) - WHITE));
}

const Material *import_material(Context *ctx, Scene *scene, const struct aiScene *imported,
                                const struct aiMesh *part) {
    const Import import = {ctx, scene, imported, imported->mMaterials[part->mMaterialIndex]};
    const bool plain = is_plain(&import), painted = part->mColors[0] != NULL;
    const Rgb base = colour_of(&import, AI_MATKEY_COLOR_DIFFUSE);

    /* An MTL's Kd is only a stand-in for its map, and exporters leave it at anything. */
    const Rgb tint = plain || has_extension(scene->name, ".obj") ? WHITE : base;
    const Texture *colour =
        scene_add_texture(ctx, scene,
                          painted ? texture_of(TEXTURE_VERTEX_COLOUR, tint)
                                  : texture_of(TEXTURE_CONSTANT, plain ? splat3(0.5f) : base));
    const Texture *normals = NULL;
    Material base_model;
    if (!colour || !bitmap_of(&import, aiTextureType_DIFFUSE, tint, &colour) ||
        !bitmap_of(&import, aiTextureType_NORMALS, WHITE, &normals) ||
        !choose_model(&import, colour, plain, &base_model))
        return NULL;
    const Material *front = material_add(ctx, scene, base_model);
    const Material *both =
        front ? material_add(ctx, scene, (Material){BSDF_TWO_SIDED, .nested = {front}}) : NULL;
    if (!both || !normals)
        return both;
    return material_add(ctx, scene,
                        (Material){BSDF_NORMAL_MAP,
                                   {[NORMAL_MAP_TEXTURE] = normals},
                                   {[NORMAL_MAP_KIND] = MAP_OF_GLTF_NORMALS,
                                    [NORMAL_MAP_FACES_VIEWER] = true,
                                    [NORMAL_MAP_SELF_SHADOWS] = true},
                                   {both}});
}
