/* Reading the files that a lighting names. Each is read again only when its name changes, or the
 * way in which it is to be read. */
#include "lighting/recipe.h"

#include "base/text/numbering.h"
#include "base/text/table.h"
#include "image/formats/codec.h"
#include "image/panorama/panorama.h"

#include <xxhash.h>

static uint64_t with_text(uint64_t key, const char *text) {
    return text ? XXH3_64bits_withSeed(text, strlen(text), key) : key + 1;
}

static const Image *find_picture(Context *ctx, const Recipe *recipe, size_t index) {
    const bool is_plate = index == LUMAT_PLATE;
    const char *name = is_plate ? recipe->value.plate : recipe->value.env[index];
    const FileName numbered = with_number(name, recipe->motion.number);
    name = recipe->motion.is_numbered && is_sequence(name) ? numbered.text : name;
    if (recipe->read) {
        const Image *image = recipe->read(recipe->reader, index, name);
        if (!image)
            record_failure(ctx, LUMAT_ERROR_FILE, "%s: cannot read it", name);
        return image;
    }
    ReadPicture *held = is_plate ? &recipe->files->plate : &recipe->files->panoramas[index];
    const FileSettings *how = &ctx->files;
    const uint64_t key =
        with_text(with_text(with_text(how->works_in_acescg, name), how->layer), how->untagged);
    const PanoramaUse use = recipe->files->has_been_seen ? IS_SEEN : ONLY_LIGHTS;
    if (!held->image || held->key != key || (held->image->is_binned && use == IS_SEEN)) {
        image_free(held->image);
        *held = (ReadPicture){key, is_plate ? image_read(ctx, name, (Decoding){0})
                                            : panorama_read(ctx, name, use)};
    }
    return held->image;
}

static bool open_set(Context *ctx, const LightingValue *value, LightingFiles *files) {
    uint64_t key = 0;
    for (size_t k = 0; k < value->set_count; k++)
        key = with_text(key, value->set[k]);
    if (!files->set || files->set_key != key) {
        set_free(files->set);
        files->set = set_open(ctx, value->set, value->set_count);
        files->set_key = key, files->projection_key = 0;
    }
    return files->set != NULL;
}

/* A lamp may be hidden from a later panorama, or be out in some frames of a shot. */
static bool edit_panorama(Context *ctx, const Recipe *recipe, size_t k, const Image **panorama,
                          uint64_t *stamp) {
    const LightingValue *value = &recipe->value;
    PanoramaPlace place = {0};
    if (value->set_count > 0)
        place = (PanoramaPlace){recipe->files->set, value->from[0], value->from[k]};
    uint64_t key = XXH3_64bits_withSeed(&place, sizeof place, *stamp);
    for (size_t n = 0; n < value->env_lamp_count; n++)
        key = XXH3_64bits_withSeed(&value->env_lamps[n], offsetof(lumat_lamp_edit, off) + 1, key);
    ReadPicture *held = &recipe->files->edited[k];
    if (!held->image || held->key != key) {
        image_free(held->image);
        *held = (ReadPicture){
            key, edit_lamps(ctx, *panorama, &place, value, k == 0 && !recipe->motion.is_numbered)};
    }
    *stamp = key;
    return (*panorama = held->image) != NULL;
}

static bool find_environment(Context *ctx, const Recipe *recipe, LightingEnvironment *environment) {
    const LightingValue *value = &recipe->value;
    LightingFiles *files = recipe->files;
    const Image *panoramas[MAX_SET_PANORAMAS] = {environment->panorama};
    size_t count = environment->panorama != NULL;
    if (value->set_count > 0 && !open_set(ctx, value, files))
        return false;
    for (size_t k = 0; k < value->env_count; k++, count++) {
        if (!(panoramas[count] = find_picture(ctx, recipe, k)))
            return false;
        environment->stamp =
            XXH3_64bits_withSeed(&panoramas[count]->stamp, sizeof(uint64_t), environment->stamp);
    }
    files->unedited = panoramas[0];
    for (size_t k = 0; value->env_lamp_count > 0 && k < count; k++)
        if (!edit_panorama(ctx, recipe, k, &panoramas[k], &environment->stamp))
            return false;
    if (value->set_count == 0) {
        environment->panorama = panoramas[0];
        environment->set = count > 0 ? NULL : environment->set;
        return true;
    }
    const uint64_t key =
        XXH3_64bits_withSeed(value->from, count * sizeof *value->from, environment->stamp);
    if (key != files->projection_key &&
        !set_project(ctx, files->set, panoramas, value->from, count))
        return false;
    files->projection_key = key;
    *environment = (LightingEnvironment){.set = files->set};
    return true;
}

static bool read_weights(Context *ctx, const char *path, LightingFiles *files) {
    SCOPED(table_free) Table table = {0};
    if (files->weights_key == with_text(0, path))
        return true;
    files->weights.count = files->weights_key = 0;
    if (!table_read(ctx, path, &(TableFormat){{"red", "green", "blue"}, MAX_LIGHTS}, &table))
        return false;
    for (size_t i = 0; i < 3 * table.rows.count; i++)
        if (!LIST_PUSH(ctx, &files->weights, (float)table.rows.items[i / 3].at[i % 3]))
            return false;
    files->weights_key = table.rows.count > 0 ? with_text(0, path) : 0;
    return table.rows.count > 0 ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: there are no weights in it", path);
}

static bool read_files(Context *ctx, const Recipe *recipe, Lighting *lighting) {
    const LightingValue *value = &recipe->value;
    if (!find_environment(ctx, recipe, &lighting->environment) ||
        (value->weights && !read_weights(ctx, value->weights, recipe->files)) ||
        (value->plate && !(lighting->plate = find_picture(ctx, recipe, LUMAT_PLATE))))
        return false;
    if (value->plate)
        lighting->plate_stamp = lighting->plate->stamp;
    if (value->weights) {
        lighting->weights = recipe->files->weights.items, lighting->weights_name = value->weights;
        lighting->lights = (uint32_t)(recipe->files->weights.count / 3);
    }
    return true;
}

static bool apply_grade(Context *ctx, const Recipe *recipe, Lighting *lighting) {
    const LightingValue *value = &recipe->value;
    LightingEnvironment *environment = &lighting->environment;
    lighting->environment_off = value->env_off;
    if (value->fill_count > 0 && !has_environment_light(lighting)) {
        Image **dark = &recipe->files->dark;
        if (!*dark && !(*dark = image_new(ctx, (Size){512, 256}, 3)))
            return false;
        *environment = (LightingEnvironment){*dark};
        lighting->environment_off = false;
    }
    environment->grade = has_environment(lighting) ? grade_of(value) : (Grade){0};
    environment->stamp = grade_stamp(&environment->grade, environment->stamp);
    return true;
}

bool recipe_resolve(Context *ctx, const Recipe *recipe, Primaries space, Lighting *lighting) {
    recipe->files->has_been_seen = true;
    return recipe_resolve_light(ctx, recipe, space, lighting);
}

bool recipe_resolve_light(Context *ctx, const Recipe *recipe, Primaries space, Lighting *lighting) {
    const LightingValue *value = &recipe->value;
    recipe->files->has_been_seen |= value->background || value->set_count > 0;
    const Motion *motion = &recipe->motion;
    const FileSettings own = ctx->files;
    ctx->files.works_in_acescg = same_primaries(space, ACESCG);
    ctx->files.layer = own.layer ? own.layer : (char *)value->layer;
    ctx->files.untagged = own.untagged ? own.untagged : value->untagged;
    *lighting = recipe->given;
    const bool ok = recipe_check(ctx, recipe) && read_files(ctx, recipe, lighting) &&
                    apply_grade(ctx, recipe, lighting);
    ctx->files = own;

    lighting->stands_at = motion->is_placed ? motion->at
                          : value->at       ? *value->at
                                            : (lumat_position){{0}};
    lighting_look_from(lighting, NULL);
    lighting->rotate = (float)(value->rotate + motion->turn - value->heading);
    lighting->lamps = value->lamps, lighting->lamp_count = value->lamp_count;
    lighting->scale = value->scale;
    lighting->background = value->background, lighting->dome_only = value->dome_only;
    lighting->quality = quality_named(value->quality);
    return ok;
}
