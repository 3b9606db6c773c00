#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(shot) lumat_shot *still = NULL;
    const Exit status = open_shot(ctx, args, NULL, &still);
    if (status != EXIT_OK)
        return status;
    const Numbers at = numbers_of(args, "at");
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    return outcome(
        ctx,
        lumat_image_check_path(ctx, text_of(args, "output")) || read_pattern(ctx, args, &pattern) ||
            open_scene(ctx, args, args->operands[0], NULL, &scene) ||
            lumat_render(ctx, scene,
                         LUMAT_OPTS(lumat_render_opts, .sampling = sampling_of(args),
                                    .size = size_of(args, "size"),
                                    .camera = size_of(args, "camera"),
                                    .projector = size_of(args, "projector"), .pattern = pattern,
                                    .lighting = has_light(args) ? args->lighting : NULL,
                                    .swap = given(args, "swap"), .latlong = given(args, "latlong"),
                                    .at = any_of(&at), .denoise = given(args, "denoise")),
                         &picture) ||
            write_picture(ctx, args, picture, AS_IT_IS, text_of(args, "output")));
}

static const Option OPTIONS[] = {
    OUTPUT("IMAGE", "the picture to write"),
    {"size", &SIZE, "WxH", "size of the picture"},
    {"camera", &SIZE, "WxH", "the camera's pixels"},
    {"projector", &SIZE, "WxH", "the projector's pixels"},
    {"pattern", &TEXT, "IMAGE", "what is projected"},
    {"swap", .help = "exchange camera and projector", .excludes = "latlong"},
    {"latlong", .help = "render a panorama, from the camera's place or --at"},
    {"at", &TRIPLE, "X,Y,Z", "that place, or else the subject's in a set", .needs = "latlong|set"},
    {"denoise", .help = "filter bounced and subsurface light"},
    {.help = "A lighting, in place of the scene's own lights",
     .group = LIGHTING_OPTIONS,
     .excludes = "pattern swap"},
    {.group = BACKGROUND_OPTIONS},
    GROUP("The subject", SUBJECT_OPTIONS),
    GROUP("Tracing", TRACING_OPTIONS),
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command RENDER_COMMAND = {
    .name = "render",
    .usage =
        "SCENE [--swap] [--pattern IMAGE] [--env PANORAMA | --lighting FILE] [--latlong] -o IMAGE",
    .summary = "Path-trace a picture of a scene",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
