#include "app/files.h"
#include "app/report.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T) || read_pattern(ctx, args, &pattern) ||
        lumat_dual(ctx, T, pattern, &picture))
        return outcome(ctx, true);
    warn_of_stretching(args->size, lumat_image_size(picture));
    return outcome(ctx, write_picture(ctx, args, picture, args->size, args->output));
}

const Command DUAL_COMMAND = {
    .name = "dual",
    .usage = "FILE.lmt [--pattern IMAGE] -o IMAGE",
    .summary = "Show the scene from the projector, lit from the camera",
    .operand_count = 1,
    .needs_output = true,
    .options = " pattern size " PICTURE_OPTIONS,
    .run = run,
};
