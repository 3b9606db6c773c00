#include "files.h"
#include "report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(scene) lumat_scene *scene = NULL;
    return outcome(ctx, open_scene(ctx, args, &scene) ||
                            lumat_stage(ctx, scene,
                                        LUMAT_OPTS(lumat_stage_opts, .sampling = args->sampling,
                                                   .size = args->size, .lights = args->lights),
                                        args->output));
}

const Command STAGE_COMMAND = {
    .name = "stage",
    .usage = "SCENE|MESH [--lights N] [--size WxH] -o FILE.lmt",
    .summary = "Trace a subject under each light of a dome",
    .operand_count = 1,
    .needs_output = true,
    .options = " output lights size " TRACING_OPTIONS MESH_OPTIONS,
    .run = run,
};
