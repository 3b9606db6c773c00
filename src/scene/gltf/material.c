#include "scene/gltf/file.h"

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
enum { SRGB = false, RAW = true };

typedef struct {
    Gltf *gltf;
    Asset *asset;
    const json_t *json;
    GltfMaterial result;
} Reader;

static float fraction(const json_t *object, const char *key, double fallback) {
    return clamp_f((float)number_or(member(object, key), fallback), 0, 1);
}

static Rgb colour_factor(const json_t *object, const char *key, float fallback) {
    const Rgb factor = vector_or(member(object, key), splat3(fallback));
    Rgb clamped = min3(max3(factor, BLACK), splat3(1e9f));
    clamped[3] = clamp_f(factor[3], 0, 1);
    return clamped;
}

static Wrap wrap_of(const json_t *mode) {
    const double code = number_or(mode, 0);
    return code == CLAMP_TO_EDGE ? WRAP_CLAMP : code == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

/* Scales, turns and then moves. */
static void transform_uv(const json_t *transform, Texture *bitmap) {
    const Vec3 offset = vector_or(member(transform, "offset"), BLACK),
               scale = vector_or(member(transform, "scale"), WHITE);
    const double angle = number_or(member(transform, "rotation"), 0);
    const float c = (float)cos(angle), s = (float)sin(angle);
    store3(bitmap->to_uv[0], (Vec3){c * scale[X], s * scale[Y], offset[X]});
    store3(bitmap->to_uv[1], (Vec3){-s * scale[X], c * scale[Y], offset[Y]});
}

/* The first map that is read chooses the meshes' own set. */
static void choose_uv_set(Reader *reader, size_t set, Texture *bitmap) {
    GltfMaterial *result = &reader->result;
    if (set >= UV_SETS) {
        asset_reject(reader->asset, LUMAT_ERROR_LIMIT, "a texture is past the limit of %d UV sets",
                     UV_SETS);
    } else if (!result->has_maps) {
        result->uv_set = (uint32_t)set;
    } else if (set != result->uv_set) {
        result->other_sets |= 1u << set;
        bitmap->attribute = uv_set_name((uint32_t)set);
    }
    result->has_maps = true;
}

/* A factor, times the map that `info` names, if it names one. */
static Texture mapped(Reader *reader, const json_t *info, bool raw, Channel channel, Rgb factor) {
    Gltf *gltf = reader->gltf;
    const json_t *texture = gltf_item(gltf, "textures", member(info, "index"));
    const json_t *webp = member(extension_of(texture, "EXT_texture_webp"), "source"),
                 *source = webp ? webp : member(texture, "source");
    if (texture && !source)
        asset_warn(reader->asset, "a texture that has no PNG, JPEG or WebP image is left out");
    if (!source || is_black(factor))
        return texture_of(TEXTURE_CONSTANT, factor);
    Texture bitmap = texture_of(TEXTURE_BITMAP, factor);
    gltf_image(gltf, source, raw, &bitmap);
    if (!bitmap.image || (channel == CHANNEL_ALPHA && bitmap.image->channels < 4))
        return texture_of(TEXTURE_CONSTANT, factor);
    bitmap.channel = channel;

    const json_t *sampler = gltf_item(gltf, "samplers", member(texture, "sampler"));
    bitmap.nearest = number_or(member(sampler, "magFilter"), 0) == NEAREST;
    bitmap.wrap = wrap_of(member(sampler, "wrapS"));
    bitmap.wrap_v = wrap_of(member(sampler, "wrapT")), bitmap.has_wrap_v = true;

    const json_t *transform = extension_of(info, "KHR_texture_transform");
    transform_uv(transform, &bitmap);
    choose_uv_set(reader,
                  gltf_size(gltf, member(transform, "texCoord") ? transform : info, "texCoord"),
                  &bitmap);
    return bitmap;
}

/* `a` has no factor or cutoff yet. */
static Texture product(Reader *reader, Texture a, Texture b) {
    if (texture_is(&a, 0) || texture_is(&b, 0))
        return texture_of(TEXTURE_CONSTANT, BLACK);
    if (!texture_varies(&b)) {
        a.colour *= b.colour, a.offset *= b.colour;
        return a;
    }
    a.kind = texture_varies(&a) ? a.kind : TEXTURE_WHITE;
    a.factor = asset_texture(reader->asset, b);
    return a;
}

static Texture one_minus(Texture texture) {
    if (!texture_varies(&texture))
        return texture_of(TEXTURE_CONSTANT, WHITE - texture.colour);
    texture.colour = -texture.colour, texture.offset = WHITE - texture.offset;
    return texture;
}

/* The colour, or its alpha. Vertex colours multiply both. */
static Texture base_colour(Reader *reader, const json_t *info, Rgb factor, Channel channel,
                           bool painted) {
    const Texture map = mapped(reader, info, SRGB, channel,
                               channel == CHANNEL_ALPHA ? splat3(factor[3]) : min3(factor, WHITE));
    Texture vertices = texture_of(painted ? TEXTURE_VERTEX_COLOUR : TEXTURE_CONSTANT, WHITE);
    vertices.channel = channel;
    return product(reader, map, vertices);
}

static Texture opacity_of(Reader *reader, const json_t *info, Rgb factor, bool painted) {
    const json_t *mode = member(reader->json, "alphaMode");
    const float cutoff = (float)number_or(member(reader->json, "alphaCutoff"), 0.5);
    if (!string_is(mode, "BLEND") && !(string_is(mode, "MASK") && cutoff > 0))
        return texture_of(TEXTURE_CONSTANT, WHITE);
    Texture alpha = base_colour(reader, info, factor, CHANNEL_ALPHA, painted);
    if (string_is(mode, "MASK") && texture_varies(&alpha))
        alpha.cutoff = cutoff;
    else if (string_is(mode, "MASK"))
        alpha.colour = alpha.colour[0] >= cutoff ? WHITE : BLACK;
    return alpha;
}

static float ior_of_reflectance(float f0) {
    return max_f((1 + sqrtf(f0)) / (1 - sqrtf(f0)), 1.001f);
}

static void read_specular_glossiness(Reader *reader, const json_t *json, Pbr *pbr) {
    Asset *asset = reader->asset;
    const json_t *info = member(json, "specularGlossinessTexture");
    const Texture gloss =
        mapped(reader, info, SRGB, CHANNEL_ALPHA, splat3(fraction(json, "glossinessFactor", 1)));
    const Texture specular =
        mapped(reader, info, SRGB, CHANNELS_RGB, colour_factor(json, "specularFactor", 1));
    pbr->roughness = asset_texture(asset, one_minus(gloss));
    if (!texture_varies(&specular) && largest(specular.colour) <= 2 * DIELECTRIC_F0) {
        pbr->ior = ior_of_reflectance(luminance(specular.colour));
        pbr->metalness = asset_constant(asset, BLACK);
        return;
    }
    Texture converted = texture_of(TEXTURE_BASE_OF_SPECULAR, WHITE);
    converted.squares[0] = pbr->base, converted.squares[1] = asset_texture(asset, specular);
    pbr->base = asset_texture(asset, converted);
    converted.kind = TEXTURE_METALNESS_OF_SPECULAR;
    pbr->metalness = asset_texture(asset, converted);
}

/* An extension's NAMEFactor, times the channel of its NAMETexture. */
static const Texture *parameter(Reader *reader, const json_t *json, const char *name,
                                Channel channel, bool raw, float fallback, float gain) {
    char factor[64], map[64];
    snprintf(factor, sizeof factor, "%sFactor", name), snprintf(map, sizeof map, "%sTexture", name);
    const Rgb value = channel == CHANNELS_RGB ? colour_factor(json, factor, fallback)
                                              : splat3(fraction(json, factor, fallback));
    return asset_texture(reader->asset,
                         mapped(reader, member(json, map), raw, channel, value * gain));
}

static const Texture *normal_map(Reader *reader, const json_t *info) {
    const Texture normals = mapped(reader, info, RAW, CHANNELS_RGB, WHITE);
    return texture_varies(&normals) ? asset_normal_map(reader->asset, normals,
                                                       (float)number_or(member(info, "scale"), 1))
                                    : NULL;
}

/* An index of 0 stands for infinity. */
static void read_specular(Reader *reader, double ior, Pbr *pbr) {
    const json_t *json = extension_of(reader->json, "KHR_materials_specular");
    if (!member(json, "specularTexture") && !member(json, "specularColorTexture") &&
        fraction(json, "specularFactor", 1) == 1 &&
        is_black(colour_factor(json, "specularColorFactor", 1) - 1))
        return;
    const float f0 = ior > 0 ? square((float)((ior - 1) / (ior + 1))) : 1;
    pbr->specular = parameter(reader, json, "specular", CHANNEL_ALPHA, SRGB, 1, 1);
    pbr->specular_f0 = parameter(reader, json, "specularColor", CHANNELS_RGB, SRGB, 1, f0);
}

static void read_layers(Reader *reader, Pbr *pbr) {
    const json_t *sheen = extension_of(reader->json, "KHR_materials_sheen"),
                 *coat = extension_of(reader->json, "KHR_materials_clearcoat");
    if (!is_black(colour_factor(sheen, "sheenColorFactor", 0))) {
        pbr->sheen = parameter(reader, sheen, "sheenColor", CHANNELS_RGB, SRGB, 0, 1);
        pbr->sheen_roughness =
            parameter(reader, sheen, "sheenRoughness", CHANNEL_ALPHA, SRGB, 0, 1);
    }
    if (pbr->sheen && pbr->is_solid)
        asset_warn(reader->asset, "sheen on solid glass is ignored");
    if (fraction(coat, "clearcoatFactor", 0) > 0) {
        pbr->coat = parameter(reader, coat, "clearcoat", CHANNEL_RED, RAW, 0, 1);
        pbr->coat_roughness =
            parameter(reader, coat, "clearcoatRoughness", CHANNEL_GREEN, RAW, 0, 1);
        pbr->coat_normal = normal_map(reader, member(coat, "clearcoatNormalTexture"));
    }
}

/* Without a volume, glass is a sheet. Within one, `attenuationColor` is what is left of white after
 * `attenuationDistance`. The mesh itself gives the thickness. */
static void read_transmission(Reader *reader, Pbr *pbr) {
    const json_t *json = extension_of(reader->json, "KHR_materials_transmission");
    const json_t *volume = extension_of(reader->json, "KHR_materials_volume");
    Texture share = mapped(reader, member(json, "transmissionTexture"), RAW, CHANNEL_RED,
                           splat3(fraction(json, "transmissionFactor", 0)));
    pbr->is_solid = number_or(member(volume, "thicknessFactor"), 0) > 0;
    if (!pbr->is_solid || texture_is(pbr->metalness, 1))
        share = product(reader, share, one_minus(*pbr->metalness));
    if (texture_is(&share, 0)) {
        pbr->is_solid = false;
        return;
    }
    pbr->transmission = asset_texture(reader->asset, share);
    const Rgb left = colour_factor(volume, "attenuationColor", 1);
    const float distance = (float)number_or(member(volume, "attenuationDistance"), INFINITY);
    for (int c = 0; c < 3 && pbr->is_solid; c++)
        pbr->absorption[c] = -logf(clamp_f(left[c], 1e-6f, 1)) / max_f(distance, 1e-9f);
}

static void read_metallic_roughness(Reader *reader, const json_t *json, Pbr *pbr) {
    const json_t *info = member(json, "metallicRoughnessTexture");
    pbr->roughness =
        asset_texture(reader->asset, mapped(reader, info, RAW, CHANNEL_GREEN,
                                            splat3(fraction(json, "roughnessFactor", 1))));
    pbr->metalness =
        asset_texture(reader->asset, mapped(reader, info, RAW, CHANNEL_BLUE,
                                            splat3(fraction(json, "metallicFactor", 1))));
    const double ior =
        number_or(member(extension_of(reader->json, "KHR_materials_ior"), "ior"), 1.5);
    pbr->ior = ior == 0 ? 100 : clamp_f((float)ior, 1.001f, 100); /* 0 stands for infinity. */
    read_transmission(reader, pbr);
    read_specular(reader, ior, pbr);
    read_layers(reader, pbr);
}

/* What is cut out of a surface does not emit. */
static const Texture *emission_of(Reader *reader, Texture opacity) {
    const json_t *json = reader->json,
                 *boost = extension_of(json, "KHR_materials_emissive_strength");
    const float strength = clamp_f((float)number_or(member(boost, "emissiveStrength"), 1), 0, 1e9f);
    const Texture emission =
        product(reader,
                mapped(reader, member(json, "emissiveTexture"), SRGB, CHANNELS_RGB,
                       colour_factor(json, "emissiveFactor", 0) * strength),
                opacity);
    if (texture_is(&emission, 0))
        return NULL;
    if (json_is_true(member(json, "doubleSided")))
        asset_warn(reader->asset, "a double-sided material emits from its front only");
    return asset_texture(reader->asset, emission);
}

GltfMaterial gltf_material(Gltf *gltf, const json_t *material, bool painted) {
    Asset *asset = gltf->asset;
    Reader reader = {gltf, asset, material};
    Pbr pbr = {PBR_METALLIC_ROUGHNESS, .ior = 1.5f,
               .name = asset_name(asset, json_string_value(member(material, "name")))};
    pbr.normal = normal_map(&reader, member(material, "normalTexture"));

    const json_t *glossy = extension_of(material, "KHR_materials_pbrSpecularGlossiness");
    const json_t *metallic = member(material, "pbrMetallicRoughness");
    const json_t *info =
        glossy ? member(glossy, "diffuseTexture") : member(metallic, "baseColorTexture");
    const Rgb factor = glossy ? colour_factor(glossy, "diffuseFactor", 1)
                              : colour_factor(metallic, "baseColorFactor", 1);
    pbr.base = asset_texture(asset, base_colour(&reader, info, factor, CHANNELS_RGB, painted));
    const Texture opacity = opacity_of(&reader, info, factor, painted);
    pbr.opacity = texture_is(&opacity, 1) ? NULL : asset_texture(asset, opacity);

    if (extension_of(material, "KHR_materials_unlit")) {
        pbr.model = PBR_MATTE;
        asset_warn(asset, "a KHR_materials_unlit material is lit, as a matte one");
    } else {
        if (glossy)
            read_specular_glossiness(&reader, glossy, &pbr);
        else
            read_metallic_roughness(&reader, metallic, &pbr);
        pbr.emission = emission_of(&reader, opacity);
    }
    pbr.single_sided = !json_is_true(member(material, "doubleSided")) && !pbr.is_solid;
    reader.result.number = asset_add_material(asset, pbr);
    return reader.result;
}
