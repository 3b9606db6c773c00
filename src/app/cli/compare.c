#include "app/cli/cli.h"

#include <math.h>

/* JSON has no infinity, so equal images read as this many dB. Floats differ sooner. */
static const double EQUAL_PSNR = 999;

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(image) lumat_image *image = NULL;
    OWNED(image) lumat_image *reference = NULL;
    OWNED(image) lumat_image *difference = NULL;
    if (lumat_image_read(ctx, args->operands[0], &image) ||
        lumat_image_read(ctx, args->operands[1], &reference))
        return outcome(ctx, true);
    lumat_comparison result = {.struct_size = sizeof result};
    if (lumat_image_compare(ctx, image, reference,
                            LUMAT_OPTS(lumat_compare_opts, .covered = given(args, "covered"),
                                       .difference = text_of(args, "diff") ? &difference : NULL),
                            &result))
        return failure("%s and %s: %s", args->operands[0], args->operands[1],
                       lumat_context_error(ctx));
    if (difference && write_picture(ctx, args, difference, AS_IT_IS, text_of(args, "diff")))
        return outcome(ctx, true);

    if (given(args, "json"))
        print_json(json_pack("{s:f,s:o}", "psnr", fmin(result.psnr, EQUAL_PSNR), "energy",
                             isfinite(result.energy) ? json_real(result.energy) : json_null()));
    else
        printf("psnr:   %.2f dB\nenergy: %.5f\n", result.psnr, result.energy);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    {"json", .help = "print JSON"},
    {"diff", &TEXT, "IMAGE", "write the absolute difference"},
    {"covered", .help = "count only pixels where the reference has alpha"},
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command COMPARE_COMMAND = {
    .name = "compare",
    .usage = "IMAGE REFERENCE [--json] [--diff IMAGE]",
    .summary = "Measure the PSNR and energy of an image against a reference",
    .operand_count = 2,
    .takes_images = true,
    .options = OPTIONS,
    .run = run,
};
