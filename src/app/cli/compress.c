#include "app/handles.h"
#include "app/report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    return outcome(ctx, lumat_transport_open(ctx, args->operands[0], &T) ||
                            lumat_compress(ctx, T,
                                           LUMAT_OPTS(lumat_compress_opts, .psnr = args->psnr,
                                                      .dome_only = args->dome_only),
                                           args->output));
}

const Command COMPRESS_COMMAND = {
    .name = "compress",
    .usage = "FILE.lmt [--psnr DB] [--dome-only] -o FILE.lmt",
    .summary = "Make a stage smaller, and faster to relight",
    .operand_count = 1,
    .needs_output = true,
    .may_replace_input = true,
    .options = " output psnr dome-only ",
    .run = run,
};
