#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    OWNED(image) lumat_image *direct = NULL;
    OWNED(image) lumat_image *bounced = NULL;
    OWNED(image) lumat_image *projector = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T) || read_pattern(ctx, args, &pattern) ||
        lumat_relight_pattern(ctx, T, pattern, &picture) ||
        lumat_separate(ctx, T, pattern, &direct, &bounced, &projector))
        return outcome(ctx, true);
    OWNED(image) lumat_image *depth = NULL;
    const lumat_status status = lumat_depth(ctx, T, projector, &depth);
    if (status == LUMAT_ERROR_FORMAT)
        warning("%s", lumat_context_error(ctx));
    else if (status != LUMAT_OK && status != LUMAT_ERROR_ARGUMENT)
        return outcome(ctx, true);
    const lumat_layer layers[] = {{"direct", direct, "RGB"},
                                  {"bounced", bounced, "RGB"},
                                  {"projector", projector, "XY"},
                                  {"depth", depth, "Z"}};
    return outcome(
        ctx, lumat_image_write_layers(ctx, picture, layers, depth ? 4 : 3, text_of(args, "output"),
                                      LUMAT_OPTS(lumat_write_opts, .half = given(args, "half"))));
}

static const Option OPTIONS[] = {OUTPUT("PASSES.exr", "the layers to write"),
                                 {"pattern", &TEXT, "IMAGE", "what is projected (default: white)"},
                                 {"half", .help = "write 16-bit EXR"},
                                 GROUP("Reading pictures", READING_OPTIONS),
                                 {0}};

const Command SEPARATE_COMMAND = {
    .name = "separate",
    .usage = "FILE.lmt [--pattern IMAGE] -o PASSES.exr",
    .summary = "Split direct from bounced light, map the camera to the projector, and find depth",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
