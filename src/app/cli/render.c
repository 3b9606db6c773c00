#include "app/cli/cli.h"

static bool frame_failed(lumat_context *ctx, const Arguments *args, const lumat_scene *scene,
                         const lumat_image *pattern, const char *path) {
    const Numbers at = numbers_of(args, "at");
    OWNED(image) lumat_image *picture = NULL;
    return lumat_render(ctx, scene,
                        LUMAT_OPTS(lumat_render_opts, .sampling = sampling_of(args),
                                   .size = size_of(args, "size"), .camera = size_of(args, "camera"),
                                   .projector = size_of(args, "projector"), .pattern = pattern,
                                   .lighting = has_light(args) ? args->lighting : NULL,
                                   .swap = given(args, "swap"), .latlong = given(args, "latlong"),
                                   .at = any_of(&at), .denoise = given(args, "denoise")),
                        &picture) ||
           write_picture(ctx, args, picture, AS_IT_IS, path);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *output = text_of(args, "output");
    OWNED(shot) lumat_shot *shot = NULL;
    const Exit status = open_shot_to_write(ctx, args, NULL, &shot);
    if (status != EXIT_OK)
        return status;
    const lumat_shot_info frames = frames_of(shot);
    OWNED(scene) lumat_scene *scene = NULL;
    OWNED(image) lumat_image *pattern = NULL;
    bool failed = lumat_image_check_path(ctx, frame_file(shot, output, 0).text) ||
                  read_pattern(ctx, args, &pattern);
    for (uint32_t k = 0; !failed && k < frames.count; k++)
        failed = open_scene(ctx, args, args->operands[0],
                            frames.is_numbered ? &(uint32_t){frames.first + k} : NULL, &scene) ||
                 (frames.is_numbered && lumat_shot_go_to(ctx, shot, k, NULL)) ||
                 frame_failed(ctx, args, scene, pattern, frame_file(shot, output, k).text);
    return outcome(ctx, failed);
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
    {"frames", &RANGE, "FIRST-LAST", "make a picture of each of these frames"},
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
