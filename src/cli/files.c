#include "files.h"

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

lumat_status read_env(lumat_context *ctx, const Arguments *args, lumat_image **panorama) {
    return args->env ? lumat_panorama_read(ctx, args->env, panorama) : LUMAT_OK;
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
