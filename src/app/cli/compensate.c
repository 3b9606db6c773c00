#include "app/cli/cli.h"

/* An error below this share of the target is hard to see. */
static const double CLOSE = 0.05;

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *target = NULL;
    OWNED(image) lumat_image *slide = NULL;
    double error;
    if (lumat_image_check_path(ctx, text_of(args, "output")) ||
        lumat_transport_open(ctx, args->operands[0], &T) ||
        lumat_image_read(ctx, text_of(args, "target"), &target) ||
        lumat_compensate(ctx, T, target, &slide, &error) ||
        lumat_image_write(ctx, slide, text_of(args, "output"), NULL))
        return outcome(ctx, true);
    if (error > CLOSE)
        warning(
            "the camera will be %.0f%% off the target; parts of it are too bright, darker than "
            "the room, finer than the projector's pixels, or where the projector does not reach",
            100 * error);
    else if (!given(args, "quiet"))
        printf("the camera will be within %.1f%% of the target\n", 100 * error);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    OUTPUT("PATTERN", "the slide to write"),
    {"target", &TEXT, "IMAGE", "what the camera should see", .is_required = true},
    GROUP("Reading pictures", READING_OPTIONS),
    {0}};

const Command COMPENSATE_COMMAND = {
    .name = "compensate",
    .usage = "FILE.lmt --target IMAGE -o PATTERN",
    .summary = "Find the slide that makes the camera see a target",
    .operand_count = 1,
    .takes_images = true,
    .options = OPTIONS,
    .run = run,
};
