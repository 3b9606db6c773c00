#include "app/files.h"
#include "app/report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *env = args->env.items[0];
    if (args->env.count > 1)
        return misuse("render takes one --env; lumat localize joins several panoramas");
    if (args->latlong ? args->swap : args->at.given)
        return misuse("--at needs --latlong, and --latlong cannot go with --swap");
    if (!env && (args->background || args->rotate != 0))
        return misuse("--rotate and --background need --env");
    if (env && (args->swap || args->pattern))
        return misuse("--env replaces the projector, so it cannot go with --pattern or --swap");

    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *panorama = NULL;
    OWNED(image) lumat_image *picture = NULL;
    return outcome(
        ctx,
        lumat_image_check_path(ctx, args->output) || read_pattern(ctx, args, &pattern) ||
            (env && lumat_panorama_read(ctx, env, &panorama)) || open_scene(ctx, args, &scene) ||
            lumat_render(
                ctx, scene,
                LUMAT_OPTS(lumat_render_opts, .sampling = args->sampling, .size = args->size,
                           .camera = args->camera, .projector = args->projector, .pattern = pattern,
                           .panorama = panorama, .rotate = (float)args->rotate,
                           .background = args->background, .swap = args->swap,
                           .latlong = args->latlong, .at = args->at.given ? args->at.at : NULL,
                           .denoise = args->denoise),
                &picture) ||
            write_picture(ctx, args, picture, AS_IT_IS, args->output));
}

const Command RENDER_COMMAND = {
    .name = "render",
    .usage = "SCENE [--swap] [--pattern IMAGE] [--env PANORAMA] [--latlong] -o IMAGE",
    .summary = "Path-trace a picture of a scene",
    .operand_count = 1,
    .needs_output = true,
    .options = " swap pattern env rotate background latlong at size camera projector "
               "denoise ground " TRACING_OPTIONS MESH_OPTIONS PICTURE_OPTIONS,
    .run = run,
};
