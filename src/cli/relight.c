#include "files.h"
#include "report.h"

static Exit relight_by_file(lumat_context *ctx, const Arguments *args, const lumat_transport *T,
                            lumat_image **picture) {
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    OWNED(floats) float *weights = calloc(info.lights + 1, 3 * sizeof(float));
    if (!weights)
        return failure("out of memory");
    const lumat_dome *dome;
    return outcome(ctx, lumat_transport_dome(ctx, T, &dome) ||
                            lumat_dome_read_weights(ctx, dome, args->weights, weights) ||
                            lumat_image_new(ctx, info.camera, 4, picture) ||
                            lumat_relight_weights(ctx, T, weights, info.lights, *picture));
}

static Exit relight(lumat_context *ctx, const Arguments *args, const lumat_transport *T,
                    lumat_image **picture) {
    if (args->weights)
        return relight_by_file(ctx, args, T, picture);
    OWNED(image) lumat_image *light = NULL;
    if (args->env)
        return outcome(ctx, read_env(ctx, args, &light) ||
                                lumat_relight_panorama(ctx, T, light,
                                                       LUMAT_OPTS(lumat_relight_opts,
                                                                  .rotate = (float)args->rotate,
                                                                  .background = args->background),
                                                       picture));
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    if (!args->pattern && info.kind == LUMAT_KIND_STAGE)
        return misuse("%s is a light stage, so it needs --env or --weights", args->operands[0]);
    return outcome(ctx, read_pattern(ctx, args, &light) ||
                            lumat_relight_pattern(ctx, T, light, picture));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!!args->env + !!args->pattern + !!args->weights > 1)
        return misuse("give only one of --env, --pattern and --weights");
    if (!args->env && (args->background || args->rotate != 0))
        return misuse("--rotate and --background need --env");

    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *picture = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T))
        return outcome(ctx, true);
    const Exit status = relight(ctx, args, T, &picture);
    return status != EXIT_OK
               ? status
               : outcome(ctx, write_picture(ctx, args, picture, args->size, args->output));
}

const Command RELIGHT_COMMAND = {
    .name = "relight",
    .usage = "FILE.lmt (--env PANORAMA | --pattern IMAGE | --weights FILE) -o IMAGE",
    .summary = "Make a picture under new light, with no ray tracing",
    .operand_count = 1,
    .needs_output = true,
    .options = " env rotate background pattern weights size " PICTURE_OPTIONS,
    .run = run,
};
