#include "app/cli/cli.h"

#include <math.h>
#include <string.h>

static bool is_distance(const char *text, const Numbers *none) {
    (void)none;
    return strcmp(text, "far") == 0 || numbers_in(&POSITIVE, text).count > 0;
}

static const ValueKind DISTANCE = {"a number of widths, or far", .accepts = is_distance};

static double distance_of(const Arguments *args) {
    return says(args, "lamp-distance", "far")
               ? INFINITY
               : numbers_in(&POSITIVE, text_of(args, "lamp-distance")).at[0];
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const bool are_equal = says(args, "strengths", "equal");
    OWNED(transport) lumat_transport *T = NULL;
    if (lumat_import(ctx, args->operands[0],
                     LUMAT_OPTS(lumat_import_opts, .linear = given(args, "linear"),
                                .fov = number_of(args, "camera-fov"), .crop = rect_of(args, "crop"),
                                .bin = count_of(args, "bin"), .equal_strengths = are_equal,
                                .strengths = are_equal ? NULL : text_of(args, "strengths"),
                                .flat = text_of(args, "flat"), .lamp_distance = distance_of(args),
                                .width = number_of(args, "width")),
                     text_of(args, "output")))
        return outcome(ctx, true);
    lumat_context *other = lumat_context_new(); /* The first will not read its own output. */
    if (other && lumat_transport_open(other, text_of(args, "output"), &T) == LUMAT_OK &&
        *info_of(T).lamps)
        note("lamps: %s", lamps_in_words(info_of(T).lamps).text);
    lumat_context_free(other);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    OUTPUT("FILE.lmt", "the stage to write"),
    {"linear", .help = "the PNG, JPEG or TIFF codes are linear, not sRGB"},
    {"camera-fov", &POSITIVE, "DEGREES", "the camera's horizontal field of view"},
    {"crop", &RECTANGLE, "X,Y,W,H", "keep only these pixels of the photographs"},
    {"bin", &COUNT, "N", "average each N by N of their pixels"},
    {"strengths", &TEXT, "FILE|equal", "the lamps' strengths, which are otherwise estimated"},
    {"lamp-distance", &DISTANCE, "WIDTHS|far", "their distance, which is otherwise estimated"},
    {"flat", &TEXT, "DIR", "photographs of a plain card under the same lamps",
     .excludes = "strengths"},
    {"width", &POSITIVE, "MILLIMETRES", "the width of the photographs' field"},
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
