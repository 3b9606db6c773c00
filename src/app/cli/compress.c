#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    return outcome(
        ctx, lumat_transport_open(ctx, args->operands[0], &T) ||
                 lumat_compress(ctx, T,
                                LUMAT_OPTS(lumat_compress_opts, .psnr = number_of(args, "psnr"),
                                           .dome_only = given(args, "dome-only")),
                                text_of(args, "output")));
}

static const Option OPTIONS[] = {OUTPUT("FILE.lmt", "the stage to write"),
                                 {"psnr", &POSITIVE, "DB", "the quality to keep", "45"},
                                 {"dome-only", .help = "leave out the scene and the bounced light"},
                                 {0}};

const Command COMPRESS_COMMAND = {
    .name = "compress",
    .usage = "FILE.lmt [--psnr DB] [--dome-only] -o FILE.lmt",
    .summary = "Make a stage smaller, and faster to relight",
    .operand_count = 1,
    .may_replace_input = true,
    .options = OPTIONS,
    .run = run,
};
