#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    return outcome(
        ctx, lumat_import(ctx, args->operands[0],
                          LUMAT_OPTS(lumat_import_opts, .linear = given(args, "linear"),
                                     .fov = number_of(args, "camera-fov"),
                                     .crop = rect_of(args, "crop"), .bin = count_of(args, "bin")),
                          text_of(args, "output")));
}

static const Option OPTIONS[] = {
    OUTPUT("FILE.lmt", "the stage to write"),
    {"linear", .help = "the PNG, JPEG or TIFF codes are linear, not sRGB"},
    {"camera-fov", &POSITIVE, "DEGREES", "the camera's horizontal field of view"},
    {"crop", &RECTANGLE, "X,Y,W,H", "keep only these pixels of the photographs"},
    {"bin", &COUNT, "N", "average each N by N of their pixels"},
    {"colour-space", &CHOICE, "rec709|acescg", "the stage's linear space", "rec709"},
    GROUP("Reading pictures", READING_OPTIONS),
    {0}};

const Command IMPORT_COMMAND = {
    .name = "import",
    .usage = "FILE.lp|FOLDER [--linear] [--crop X,Y,W,H] [--bin N] -o FILE.lmt",
    .summary = "Make a stage from one-light photographs",
    .operand_count = 1,
    .takes_images = true,
    .options = OPTIONS,
    .run = run,
};
