#include "app/files.h"
#include "app/report.h"

static const double CLOSE = 0.05;

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!args->target)
        return misuse("compensate needs --target IMAGE");
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *target = NULL;
    OWNED(image) lumat_image *slide = NULL;
    double error;
    if (lumat_image_check_path(ctx, args->output) ||
        lumat_transport_open(ctx, args->operands[0], &T) ||
        lumat_image_read(ctx, args->target, &target) ||
        lumat_compensate(ctx, T, target, &slide, &error) ||
        lumat_image_write(ctx, slide, args->output, NULL))
        return outcome(ctx, true);
    if (error > CLOSE)
        warning(
            "the camera will be %.0f%% off the target; parts of it are too bright, darker than "
            "the room, finer than the projector's pixels, or where the projector does not reach",
            100 * error);
    else if (!args->quiet)
        printf("the camera will be within %.1f%% of the target\n", 100 * error);
    return EXIT_OK;
}

const Command COMPENSATE_COMMAND = {
    .name = "compensate",
    .usage = "FILE.lmt --target IMAGE -o PATTERN",
    .summary = "Find the slide that makes the camera see a target",
    .operand_count = 1,
    .needs_output = true,
    .takes_images = true,
    .options = " target output " READING_OPTIONS,
    .run = run,
};
