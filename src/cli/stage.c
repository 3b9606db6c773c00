#include "files.h"
#include "report.h"
#include "shards.h"

#include <string.h>

static Exit run(lumat_context *ctx, const Arguments *args) {
    const bool soft = args->light_shape && strcmp(args->light_shape, "soft") == 0;
    ShardOutput output;
    const Exit status = read_shard(ctx, args, &output);
    if (status != EXIT_OK)
        return status;
    OWNED(scene) lumat_scene *scene = NULL;
    return outcome(
        ctx,
        open_scene(ctx, args, &scene) ||
            lumat_stage(ctx, scene,
                        LUMAT_OPTS(lumat_stage_opts, .sampling = args->sampling, .size = args->size,
                                   .lights = args->lights, .soft = soft, .shard = output.shard,
                                   .psnr = args->psnr, .no_denoise = args->no_denoise,
                                   .dome_only = args->dome_only),
                        output.path));
}

const Command STAGE_COMMAND = {
    .name = "stage",
    .usage = "SCENE|MESH [--lights N] [--light-shape point|soft] [--size WxH] -o FILE.lmt",
    .summary = "Trace a subject under each light of a dome",
    .operand_count = 1,
    .needs_output = true,
    .options = " output lights light-shape size shard psnr no-denoise dome-only " TRACING_OPTIONS
        MESH_OPTIONS,
    .run = run,
};
