#include "app/report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    return outcome(
        ctx, lumat_import(ctx, args->operands[0],
                          LUMAT_OPTS(lumat_import_opts, .linear = args->linear,
                                     .fov = args->camera_fov, .crop = args->crop, .bin = args->bin),
                          args->output));
}

const Command IMPORT_COMMAND = {
    .name = "import",
    .usage = "FILE.lp|FOLDER [--linear] [--crop X,Y,W,H] [--bin N] -o FILE.lmt",
    .summary = "Make a stage from one-light photographs",
    .operand_count = 1,
    .needs_output = true,
    .takes_images = true,
    .options = " output linear camera-fov crop bin colour-space " READING_OPTIONS,
    .run = run,
};
