#include "files.h"

#include "report.h"

lumat_status open_scene(lumat_context *ctx, const Arguments *args, lumat_scene **scene) {
    return lumat_scene_open(ctx, args->operands[0],
                            LUMAT_OPTS(lumat_scene_opts, .defines = args->defines.items,
                                       .define_count = args->defines.count,
                                       .eye = args->eye.given ? args->eye.at : NULL,
                                       .fov = args->fov),
                            scene);
}

lumat_status read_pattern(lumat_context *ctx, const Arguments *args, lumat_image **pattern) {
    return args->pattern ? lumat_image_read(ctx, args->pattern, pattern) : LUMAT_OK;
}

void drop_chosen_dome(ChosenDome *chosen) {
    lumat_transport_free(chosen->stage);
    lumat_dome_free(chosen->geodesic);
}

Exit choose_dome(lumat_context *ctx, const Arguments *args, ChosenDome *chosen) {
    if (args->stage && args->lights)
        return misuse("give only one of --lights and --stage");
    if (args->stage)
        return outcome(ctx, lumat_transport_open(ctx, args->stage, &chosen->stage) ||
                                lumat_transport_dome(ctx, chosen->stage, &chosen->dome));
    const lumat_status status = lumat_dome_new(ctx, args->lights, &chosen->geodesic);
    chosen->dome = chosen->geodesic;
    return outcome(ctx, status);
}

lumat_status write_picture(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                           lumat_size size, const char *path) {
    OWNED(image) lumat_image *resized = NULL;
    const lumat_status status =
        size.width ? lumat_image_resize(ctx, picture, size, &resized) : LUMAT_OK;
    if (status != LUMAT_OK)
        return status;
    return lumat_image_write(
        ctx, resized ? resized : picture, path,
        LUMAT_OPTS(lumat_write_opts, .exposure = (float)args->exposure, .half = args->half));
}

void print_json(json_t *value) {
    json_dumpf(value, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
}
