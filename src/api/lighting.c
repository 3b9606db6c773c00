#include "api/call.h"
#include "base/os/threads.h"
#include "base/text/lines.h"
#include "lighting/recipe.h"

lumat_status lumat_lighting_new(lumat_context *ctx, lumat_lighting **lighting) {
    return DELIVER(ctx, lighting, recipe_new(ctx));
}

void lumat_lighting_free(lumat_lighting *lighting) { recipe_free(lighting); }

const lumat_lighting_value *lumat_lighting_get(const lumat_lighting *lighting) {
    return &lighting->value;
}

lumat_status lumat_lighting_set(lumat_context *ctx, lumat_lighting *lighting,
                                const lumat_lighting_value *value) {
    LightingValue known;
    const bool ok = READ_OPTIONS(ctx, value, &known);
    known.struct_size = sizeof known;
    return status_of(ctx, ok && recipe_set(ctx, lighting, &known));
}

lumat_status lumat_lighting_open(lumat_context *ctx, const char *path, lumat_lighting **lighting) {
    SCOPED(lines_close) Lines lines = {0};
    SCOPED(recipe_release) Recipe *opened = lines_open(ctx, path, &lines) ? recipe_new(ctx) : NULL;
    return DELIVER(ctx, lighting,
                   opened && recipe_parse(ctx, opened, lines.next, path) ? TAKE(opened) : NULL);
}

lumat_status lumat_lighting_parse(lumat_context *ctx, lumat_lighting *lighting, const char *json) {
    return status_of(ctx, recipe_parse(ctx, lighting, json, NULL));
}

lumat_status lumat_lighting_format(lumat_context *ctx, const lumat_lighting *lighting,
                                   char **json) {
    return DELIVER(ctx, json, recipe_format(ctx, lighting, NULL));
}

lumat_status lumat_lighting_write(lumat_context *ctx, const lumat_lighting *lighting,
                                  const char *path) {
    SCOPED(output_discard) Output output = {0};
    SCOPED_MEMORY char *text =
        output_open(ctx, path, &output) ? recipe_format(ctx, lighting, path) : NULL;
    if (text)
        fprintf(output.stream, "%s\n", text);
    return status_of(ctx, text && output_commit(ctx, &output));
}

lumat_status lumat_lighting_copy(lumat_context *ctx, lumat_lighting *from, lumat_lighting **copy) {
    Lighting read;
    return DELIVER(ctx, copy,
                   recipe_resolve(ctx, from, working_space(ctx), &read)
                       ? recipe_twin(ctx, from, from->value, &read)
                       : NULL);
}

void lumat_lighting_set_reader(lumat_lighting *lighting, lumat_picture_fn read, void *user) {
    lighting->read = read, lighting->reader = user;
}

void lumat_lighting_use_panorama(lumat_lighting *lighting, const lumat_image *panorama) {
    lighting->given.environment =
        (LightingEnvironment){panorama, .stamp = panorama ? new_stamp() : 0};
    lighting->value.env_count = lighting->value.set_count = 0;
}

void lumat_lighting_use_set(lumat_lighting *lighting, const lumat_set *set) {
    lumat_lighting_use_panorama(lighting, NULL);
    lighting->given.environment.set = set;
}

void lumat_lighting_use_plate(lumat_lighting *lighting, const lumat_image *plate) {
    lighting->given.plate = plate, lighting->given.plate_stamp = new_stamp();
    lighting->value.plate = NULL;
}

void lumat_lighting_set_position(lumat_lighting *lighting, const double at[3]) {
    lighting->at = (lumat_position){{at[X], at[Y], at[Z]}};
    lighting->value.at = &lighting->at;
}

lumat_status lumat_lighting_set_rotation(lumat_context *ctx, lumat_lighting *lighting,
                                         float degrees) {
    LightingValue value = lighting->value;
    value.rotate = degrees;
    return lumat_lighting_set(ctx, lighting, &value);
}

lumat_status lumat_lighting_set_scale(lumat_context *ctx, lumat_lighting *lighting, double scale) {
    LightingValue value = lighting->value;
    value.scale = scale;
    return lumat_lighting_set(ctx, lighting, &value);
}

void lumat_lighting_set_background(lumat_lighting *lighting, bool shown) {
    lighting->value.background = shown;
}

void lumat_lighting_set_environment_light(lumat_lighting *lighting, bool on) {
    lighting->value.env_off = !on;
}

void lumat_lighting_set_dome_only(lumat_lighting *lighting, bool on) {
    lighting->value.dome_only = on;
}

lumat_status lumat_lighting_add_lamp(lumat_context *ctx, lumat_lighting *lighting,
                                     const double direction[3], const lumat_lamp_opts *opts) {
    lumat_lamp_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    const Rgb E = known.irradiance ? load3(known.irradiance) : WHITE;
    const lumat_lamp lamp = {
        {direction[X], direction[Y], direction[Z]}, {E[0], E[1], E[2]}, known.degrees, known.fixed};
    return status_of(ctx, recipe_add_lamp(ctx, lighting, lamp));
}

void lumat_lighting_clear_lamps(lumat_lighting *lighting) {
    lighting->value.lamp_count = lighting->lamps.count = 0;
}

lumat_status lumat_lighting_set_weights(lumat_context *ctx, lumat_lighting *lighting,
                                        const float *weights, uint32_t lights) {
    return status_of(ctx, recipe_set_weights(ctx, lighting, weights, lights));
}

lumat_status lumat_lighting_weights(lumat_context *ctx, const lumat_lighting *lighting,
                                    const lumat_dome *dome, const lumat_lighting_weights_opts *opts,
                                    float *weights) {
    lumat_lighting_weights_opts known;
    Lighting read;
    Coverage coverage = {0};
    if (!READ_OPTIONS(ctx, opts, &known) ||
        !recipe_resolve_light(ctx, lighting, working_space(ctx), &read) ||
        !lighting_weights(ctx, &read, dome, weights,
                          known.unseen || known.outside ? &coverage : NULL))
        return ctx->status;
    write_shares(coverage.unseen, coverage.outside, known.unseen, known.outside);
    return LUMAT_OK;
}

lumat_status lumat_lighting_panorama(lumat_context *ctx, lumat_lighting *lighting,
                                     const lumat_lighting_panorama_opts *opts,
                                     const lumat_image **panorama) {
    lumat_lighting_panorama_opts known;
    Lighting read;
    if (!READ_OPTIONS(ctx, opts, &known) ||
        !recipe_resolve(ctx, lighting, working_space(ctx), &read))
        return ctx->status;
    Localized *kept = &lighting->files->localized;
    const Image *seen =
        environment_panorama(ctx, &read.environment, kept, known.size, known.preview);
    if (seen)
        write_shares(read.environment.set ? kept->unseen : 0, 0, known.unseen, NULL);
    return DELIVER(ctx, panorama, seen);
}

lumat_status lumat_lighting_bake(lumat_context *ctx, lumat_lighting *lighting, lumat_size size,
                                 lumat_image **panorama) {
    Lighting read;
    return DELIVER(ctx, panorama,
                   (same_size(size, (Size){0}) || check_size(ctx, size)) &&
                           recipe_resolve(ctx, lighting, working_space(ctx), &read)
                       ? bake_lighting(ctx, &read, &lighting->files->localized, size)
                       : NULL);
}

lumat_status lumat_lighting_env_lamps(lumat_context *ctx, lumat_lighting *lighting,
                                      lumat_env_lamp lamps[LUMAT_MOST_ENV_LAMPS], size_t *count) {
    const LightingValue *value = &lighting->value;
    Lighting read;
    if (!recipe_resolve(ctx, lighting, working_space(ctx), &read))
        return ctx->status;
    PanoramaPlace place = {0};
    if (value->set_count > 0)
        place = (PanoramaPlace){lighting->files->set, value->from[0], {read.stands_at}};
    const Image *first = lighting->files->unedited;
    *count = 0;
    return status_of(ctx, !first || list_env_lamps(ctx, first, &place, value, lamps, count));
}

const lumat_set *lumat_lighting_current_set(const lumat_lighting *lighting) {
    return lighting->value.set_count > 0 ? lighting->files->set : lighting->given.environment.set;
}
