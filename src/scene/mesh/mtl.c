#include "scene/mesh/mtl.h"

#include "base/text/lines.h"
#include "base/text/lookup.h"
#include "base/text/number.h"

#include <ctype.h>
#include <jansson.h>

static const char BLANKS[] = " \t";

/* No keyword has a blank, so this key is free for the name of a material's file. */
static const char ITS_FILE[] = "its file";

void mtl_free(MtlLibrary *library) {
    json_decref(library->materials);
    json_decref(library->files);
}

/* Ends the first word, and returns what follows it. */
static char *cut_word(char *text) {
    char *end = text + strcspn(text, BLANKS), *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return rest;
}

/* Takes a name out of its quotes, if it has them, and returns what follows them or else NULL. */
static char *unquote(char **name) {
    char *end = **name == '"' || **name == '\'' ? strchr(*name + 1, **name) : NULL;
    if (!end)
        return NULL;
    ++*name, *end++ = '\0';
    return end + strspn(end, BLANKS);
}

/* Names need not be UTF-8. Takes the value. */
static bool put(Asset *asset, json_t *object, const char *key, json_t *value) {
    return json_object_set_new_nocheck(object, key, value) == 0 ||
           asset_fail(asset, LUMAT_ERROR_MEMORY, "out of memory");
}

static bool read_statements(Asset *asset, const char *path, Lines *lines, json_t *materials) {
    json_t *material = NULL;
    for (char *keyword = lines_next(lines); keyword && !asset->failed;
         keyword = lines_next(lines)) {
        const char *text = cut_word(keyword);
        for (char *c = keyword; *c; c++)
            *c = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
        if (strcmp(keyword, "newmtl") == 0) {
            material = json_object();
            if (put(asset, materials, text, material))
                put(asset, material, ITS_FILE, json_string_nocheck(path));
        } else if (material) {
            put(asset, material, keyword, json_string_nocheck(text));
        }
    }
    return !asset->failed;
}

/* A file that was renamed along with its OBJ is found by the OBJ's name. */
static char *find_library(Asset *asset, const char *name) {
    Context quiet = {0};
    char *path = find_named_file(&quiet, &asset->finder, asset->path, name);
    if (path)
        return path;
    const char *own = basename(asset->path);
    SCOPED_MEMORY char *twin =
        format_text(&quiet, "%.*s.mtl", (int)(strlen(own) - strlen(".obj")), own);
    path = twin ? find_named_file(&quiet, &asset->finder, asset->path, twin) : NULL;
    if (path)
        asset_warn(asset, "cannot find \"%s\", so \"%s\" stands in for it", name, twin);
    else
        asset_warn(asset, "cannot find \"%s\", so its materials are grey", name);
    return path;
}

static bool read_library(Asset *asset, const char *name, MtlLibrary *library) {
    SCOPED_MEMORY char *path = find_library(asset, name);
    SCOPED(lines_close) Lines lines = {0};
    Context quiet = {0};
    if (path && json_object_get(library->files, path))
        return true;
    if (path && put(asset, library->files, path, json_true()) && lines_open(&quiet, path, &lines))
        return read_statements(asset, path, &lines, library->materials);
    if (path)
        asset_warn(asset, "%s, so its materials are grey", quiet.message);
    library->lacks_a_file = true;
    return true;
}

/* Blanks separate names, but names have blanks too. */
bool mtl_read(Asset *asset, char *names, MtlLibrary *library) {
    if (!library->materials)
        library->materials = json_object(), library->files = json_object();
    while (*names && !asset->failed) {
        char *rest = unquote(&names), *extension = rest ? NULL : strcasestr(names, ".mtl ");
        rest = rest ? rest : extension ? cut_word(extension) : names + strlen(names);
        read_library(asset, names, library);
        names = rest;
    }
    return !asset->failed;
}

typedef struct {
    Asset *asset;
    const char *name;
    const json_t *statements;
} Mtl;

static const char *text_for(const Mtl *mtl, const char *keyword) {
    const char *text = json_string_value(json_object_get(mtl->statements, keyword));
    return text && *text ? text : NULL;
}

/* One number stands for all three. */
static Rgb colour_for(const Mtl *mtl, const char *keyword, float fallback) {
    const char *text = text_for(mtl, keyword);
    if (!text)
        return splat3(fallback);
    char numbers[128];
    snprintf(numbers, sizeof numbers, "%.*s", (int)strcspn(text, "#"), text);
    for (char *comma = strchr(numbers, ','); comma; comma = strchr(comma + 1, ','))
        *comma = isdigit((unsigned char)comma[1]) ? '.' : ' ';
    double c[4];
    const int count = parse_numbers(numbers, c, COUNT_OF(c));
    if (count < 1) {
        asset_warn(mtl->asset, "material \"%s\": \"%s %s\" is ignored", mtl->name, keyword, text);
        return splat3(fallback);
    }
    const Rgb colour =
        count < 3 ? splat3((float)c[0]) : (Rgb){(float)c[0], (float)c[1], (float)c[2]};
    return min3(max3(colour, BLACK), splat3(1e9f));
}

static float number_for(const Mtl *mtl, const char *keyword, float fallback) {
    return colour_for(mtl, keyword, fallback)[0];
}

typedef struct {
    Texture bitmap; /* It has no image if there is no such map. */
    float strength;
} Map;

/* Returns the file's name, which follows the options. */
static char *read_options(char *text, Map *map) {
    static const char WITH_A_WORD[] = "-blendu -blendv -cc -clamp -imfchan -type -colorspace";
    static const char WITH_NUMBERS[] = "-bm -boost -mm -texres -o -s -t";
    double scale[3] = {1, 1}, offset[3] = {0, 0}, strength[3] = {1}, ignored[3];
    while (text[0] == '-' && text[strcspn(text, BLANKS)]) {
        char word[32];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(text, BLANKS), text);
        if (!strstr(WITH_NUMBERS, word) && !strstr(WITH_A_WORD, word))
            break;
        const char *option = text;
        text = cut_word(text);
        if (!strstr(WITH_NUMBERS, option)) {
            if (strcmp(option, "-clamp") == 0 && strncasecmp(text, "on", 2) == 0)
                map->bitmap.wrap = WRAP_CLAMP;
            text = cut_word(text);
            continue;
        }
        double *numbers = strcmp(option, "-s") == 0    ? scale
                          : strcmp(option, "-o") == 0  ? offset
                          : strcmp(option, "-bm") == 0 ? strength
                                                       : ignored;
        for (int i = 0; i < 3; i++, text = cut_word(text)) {
            snprintf(word, sizeof word, "%.*s", (int)strcspn(text, BLANKS), text);
            if (parse_numbers(word, &numbers[i], 1) != 1)
                break;
        }
    }
    /* The options are for an upward v. */
    store3(map->bitmap.to_uv[0], (Vec3){(float)scale[X], 0, (float)offset[X]});
    store3(map->bitmap.to_uv[1], (Vec3){0, (float)scale[Y], (float)(1 - scale[Y] - offset[Y])});
    map->strength = (float)strength[0];
    return text;
}

/* Scans often come without their lesser maps, so only the colours and `norm` must be there. */
static Map map_for(const Mtl *mtl, const char *keyword, bool raw) {
    Asset *asset = mtl->asset;
    Map map = {texture_of(TEXTURE_BITMAP, WHITE)};
    if (!text_for(mtl, keyword) || asset->failed)
        return map;
    SCOPED_MEMORY char *text = copy_text(asset->ctx, text_for(mtl, keyword));
    if (!text) {
        asset_check(asset, false);
        return map;
    }
    char *name = read_options(text, &map);
    unquote(&name);
    const char *file = text_for(mtl, ITS_FILE);
    Context quiet = {0};
    SCOPED_MEMORY char *beside_mtl = find_named_file(&quiet, &asset->finder, file, name);
    const char *referrer = beside_mtl || strcasestr(name, UDIM_TOKEN) ? file : asset->path;
    asset_read_map(asset, referrer, name, raw,
                   strcmp(keyword, "map_kd") == 0 || strcmp(keyword, "norm") == 0, &map.bitmap);
    return map;
}

/* A number or colour is only a stand-in for its map, and exporters leave it at anything. */
static const Texture *map_or(const Mtl *mtl, const char *keyword, bool raw, Texture stand_in) {
    const Texture bitmap = map_for(mtl, keyword, raw).bitmap;
    return asset_texture(mtl->asset, bitmap.image ? bitmap : stand_in);
}

static Texture fraction_for(const Mtl *mtl, const char *keyword, float fallback) {
    return texture_of(TEXTURE_CONSTANT, splat3(min_f(number_for(mtl, keyword, fallback), 1)));
}

static bool is_grey(const Image *image) {
    float spread = 0;
    for (size_t i = 0; i < pixel_count(image->size) && spread < 0.1f; i++)
        spread = largest(image_colour(image, i)) + largest(-image_colour(image, i));
    return spread < 0.1f;
}

/* A bump map was once a height field. Blender and others write their normal maps as one. */
static const Texture *normal_map(const Mtl *mtl) {
    static const char *const KEYWORDS[] = {"norm", "map_kn", "map_bump", "bump"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        const Map map = map_for(mtl, KEYWORDS[i], true);
        if (map.bitmap.image && (i < 2 || !is_grey(map.bitmap.image)))
            return asset_normal_map(mtl->asset, map.bitmap, map.strength);
        if (map.bitmap.image)
            asset_warn(mtl->asset, "material \"%s\": a grey bump map is ignored", mtl->name);
    }
    return NULL;
}

static bool has_clear_texels(const Image *image) {
    for (size_t i = 0; image && image->channels == 4 && i < pixel_count(image->size); i++)
        if (image_value(image, i, 3) < 1)
            return true;
    return false;
}

/* Exporters disagree on which way d and Tr count, so neither can make a surface vanish. */
static const Texture *opacity(const Mtl *mtl, const Texture *base) {
    Texture bitmap = map_for(mtl, "map_d", true).bitmap;
    if (bitmap.image) {
        bitmap.channel = bitmap.image->channels == 4 ? CHANNEL_ALPHA : CHANNELS_RGB;
        return asset_texture(mtl->asset, bitmap);
    }
    const float d = number_for(mtl, "d", 1 - number_for(mtl, "tr", 0));
    if (d == 0 && text_for(mtl, "d"))
        asset_warn(mtl->asset, "material \"%s\": \"d 0\" is taken to mean opaque", mtl->name);
    const bool is_veiled = d > 0 && d < 1;
    if (!has_clear_texels(base->image))
        return is_veiled ? asset_constant(mtl->asset, splat3(d)) : NULL;
    bitmap = *base, bitmap.channel = CHANNEL_ALPHA, bitmap.colour = splat3(is_veiled ? d : 1);
    return asset_texture(mtl->asset, bitmap);
}

static void choose_model(const Mtl *mtl, Pbr *pbr) {
    const float exponent = number_for(mtl, "ns", 0);
    if (text_for(mtl, "pr") || text_for(mtl, "pm") || text_for(mtl, "map_pr") ||
        text_for(mtl, "map_pm")) {
        pbr->model = PBR_METALLIC_ROUGHNESS;
        pbr->roughness =
            map_or(mtl, "map_pr", true, fraction_for(mtl, "pr", roughness_of_phong(exponent)));
        pbr->metalness = map_or(mtl, "map_pm", true, fraction_for(mtl, "pm", 0));
    } else if (exponent > 0 && !is_black(colour_for(mtl, "ks", 0))) {
        pbr->model = PBR_PLASTIC;
        pbr->roughness = asset_constant(mtl->asset, splat3(roughness_of_phong(exponent)));
    }
}

uint32_t mtl_material(Asset *asset, const MtlLibrary *library, const char *name, bool painted) {
    const Mtl mtl = {asset, name, json_object_get(library->materials, name)};
    if (!mtl.statements) {
        if (!library->lacks_a_file)
            asset_warn(asset, "no MTL file defines the material \"%s\"", name);
        return 0;
    }
    static const char *const NOT_SHOWN[] = {"map_ks",   "map_ns", "map_ps",   "disp",
                                            "map_disp", "refl",   "map_refl", "decal"};
    for (size_t i = 0; i < COUNT_OF(NOT_SHOWN); i++)
        if (text_for(&mtl, NOT_SHOWN[i]))
            asset_warn(asset, "%s in a material is ignored", NOT_SHOWN[i]);

    Pbr pbr = {.ior = 1.5f, .name = asset_name(asset, name)};
    pbr.base = map_or(&mtl, "map_kd", false,
                      painted ? texture_of(TEXTURE_VERTEX_COLOUR, WHITE)
                              : texture_of(TEXTURE_CONSTANT, colour_for(&mtl, "kd", 0.6f)));
    pbr.normal = normal_map(&mtl);
    pbr.opacity = opacity(&mtl, pbr.base);
    const Rgb glow = text_for(&mtl, "map_ke") ? BLACK : colour_for(&mtl, "ke", 0);
    const Texture *emission = map_or(&mtl, "map_ke", false, texture_of(TEXTURE_CONSTANT, glow));
    pbr.emission = texture_is(emission, 0) ? NULL : emission;
    choose_model(&mtl, &pbr);
    return asset_add_material(asset, pbr);
}
