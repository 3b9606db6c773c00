#include "app/files.h"

#include "app/report.h"
#include "app/settings.h"

#include <math.h>
#include <string.h>

static void warn_of_repeated_definitions(const Texts *defines) {
    for (size_t i = 0; i < defines->count; i++) {
        const size_t length = strcspn(defines->items[i], "=");
        for (size_t k = i + 1; k < defines->count; k++)
            if (strncmp(defines->items[i], defines->items[k], length + 1) == 0)
                warning("-D %.*s is given more than once, and only one value counts", (int)length,
                        defines->items[i]);
    }
}

lumat_status open_scene(lumat_context *ctx, const Arguments *args, lumat_scene **scene) {
    warn_of_repeated_definitions(&args->defines);
    return lumat_scene_open(ctx, args->operands[0],
                            LUMAT_OPTS(lumat_scene_opts, .defines = args->defines.items,
                                       .define_count = args->defines.count,
                                       .eye = args->eye.given ? args->eye.at : NULL,
                                       .fov = args->fov,
                                       .ground = args->ground.given ? &args->ground.ground : NULL),
                            scene);
}

lumat_status read_pattern(lumat_context *ctx, const Arguments *args, lumat_image **pattern) {
    return args->pattern ? lumat_pattern_read(ctx, args->pattern, pattern) : LUMAT_OK;
}

void drop_chosen_dome(ChosenDome *chosen) {
    lumat_transport_free(chosen->stage);
    lumat_dome_free(chosen->geodesic);
}

Exit choose_dome(lumat_context *ctx, const Arguments *args, ChosenDome *chosen) {
    if (args->stage && args->lights)
        return misuse("give only one of --lights and --stage");
    if (args->stage && args->colour_space)
        return misuse(
            "a stage has its own colour space, so give only one of --colour-space and --stage");
    if (args->stage)
        return outcome(ctx, lumat_transport_open(ctx, args->stage, &chosen->stage) ||
                                adopt_colour_space(ctx, chosen->stage) ||
                                lumat_transport_dome(ctx, chosen->stage, &chosen->dome));
    const lumat_status status = lumat_dome_new(ctx, args->lights, &chosen->geodesic);
    chosen->dome = chosen->geodesic;
    return outcome(ctx, status);
}

lumat_status fit_for_writing(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                             lumat_size size, lumat_image **fitted) {
    if (!size.width && !args->colour_space)
        return LUMAT_OK;
    const lumat_status status =
        lumat_image_resize(ctx, picture, size.width ? size : lumat_image_size(picture), fitted);
    return status == LUMAT_OK && args->colour_space
               ? lumat_image_convert(ctx, *fitted, args->colour_space)
               : status;
}

static lumat_status write_fitted(lumat_context *ctx, const Arguments *args,
                                 const lumat_image *picture, lumat_size size, bool is_panorama,
                                 const char *path) {
    OWNED(image) lumat_image *fitted = NULL;
    const lumat_status status = fit_for_writing(ctx, args, picture, size, &fitted);
    if (status != LUMAT_OK)
        return status;
    return lumat_image_write(ctx, fitted ? fitted : picture, path,
                             LUMAT_OPTS(lumat_write_opts, .exposure = (float)args->exposure,
                                        .half = args->half, .panorama = is_panorama));
}

lumat_status write_picture(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                           lumat_size size, const char *path) {
    return write_fitted(ctx, args, picture, size, args->latlong, path);
}

lumat_status write_panorama(lumat_context *ctx, const Arguments *args, const lumat_image *panorama,
                            const char *path) {
    return write_fitted(ctx, args, panorama, AS_IT_IS, true, path);
}

bool is_exr_name(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".exr") == 0;
}

void warn_of_stretching(lumat_size size, lumat_size own) {
    const double scale = fmin((double)size.width / own.width, (double)size.height / own.height);
    if (size.width - scale * own.width > 1 || size.height - scale * own.height > 1)
        warning("--size %ux%u stretches the picture, which is %ux%u", size.width, size.height,
                own.width, own.height);
}

void print_json(json_t *value) {
    json_dumpf(value, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
}
