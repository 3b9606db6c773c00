#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T) || read_pattern(ctx, args, &pattern) ||
        lumat_dual(ctx, T, pattern, &picture))
        return outcome(ctx, true);
    warn_of_stretching(size_of(args, "size"), lumat_image_size(picture));
    return outcome(
        ctx, write_picture(ctx, args, picture, size_of(args, "size"), text_of(args, "output")));
}

static const Option OPTIONS[] = {
    OUTPUT("IMAGE", "the picture to write"),
    {"pattern", &TEXT, "IMAGE", "what the camera projects (default: white)"},
    {"size", &SIZE, "WxH", "size of the picture"},
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command DUAL_COMMAND = {
    .name = "dual",
    .usage = "FILE.lmt [--pattern IMAGE] -o IMAGE",
    .summary = "Show the scene from the projector, lit from the camera",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
