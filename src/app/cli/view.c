#include "app/cli/cli.h"
#include "app/demo/lights.h"

static Exit serve(lumat_context *ctx, const Arguments *args, const ViewSetup *setup) {
    char cause[CAUSE_BYTES];
    Server *viewer = server_open(ctx, setup, cause);
    if (!viewer)
        return failure("%s", cause);
    Http http = {server_answer, viewer};
    const Exit status = start_serving(args, &http);
    if (status == EXIT_OK)
        serve_until_stopped(&http, viewer);
    else
        server_close(viewer);
    return status;
}

static Exit check_kind(const Arguments *args, const lumat_transport_info *info) {
    const char *path = args->operands[0];
    const lumat_lighting_value *lighting = lumat_lighting_get(args->lighting);
    const bool stage = info->kind == LUMAT_KIND_STAGE;
    if (stage ? given(args, "pattern") : has_light(args) || lighting->dome_only)
        return failure("%s: --env, --light and --dome-only are for a light stage, and --pattern "
                       "for a projector's capture",
                       path);
    if (!stage && (lighting->plate || given(args, "frames")))
        return failure("%s: --plate and --frames are for a light stage", path);
    if (lighting->scale > 0 && !info->scene_bytes)
        note("%s holds no scene, so --scale has no effect", path);
    else if (lighting->scale > 0 && lighting->dome_only)
        note("--scale has no effect until you tick Sharp");
    if (!stage && given(args, "rotate"))
        warning("--rotate has no effect on a projector's capture");
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const lumat_lighting_value *lighting = lumat_lighting_get(args->lighting);
    if (lighting->set_count > 0 && lighting->from_count > 0 && !lighting->at)
        lumat_lighting_set_position(args->lighting, lighting->from->position.at);
    if (!given(args, "lighting"))
        lumat_lighting_set_background(args->lighting, true);
    OWNED(shot) lumat_shot *shot = NULL;
    OWNED(image) lumat_image *sunset = NULL;
    Exit status = open_shot(ctx, args, args->operands[0], &shot);
    if (status != EXIT_OK)
        return status;
    const lumat_transport *T = frames_of(shot).transport;
    const lumat_transport_info info = info_of(T);
    if ((status = check_kind(args, &info)) != EXIT_OK)
        return status;
    if ((info.kind == LUMAT_KIND_STAGE && lighting->env_count == 0 &&
         (paint_demo_light(ctx, SUNSET, &sunset) ||
          lumat_image_convert(ctx, sunset, info.colour_space))) ||
        adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    return serve(ctx, args,
                 &(ViewSetup){args->operands[0], T, number_of(args, "exposure"),
                              text_of(args, "pattern"), args->lighting, shot, sunset,
                              text_of(args, "view"), text_of(args, "layer"),
                              text_of(args, "untagged"), given(args, "ignore-exif")});
}

static const Option OPTIONS[] = {
    {.group = SERVING_OPTIONS},
    {"pattern", &TEXT, "IMAGE", "what a projector shows"},
    {"exposure", &NUMBER, "STOPS", "the exposure to start at"},
    {"view", &TEXT, "srgb|aces|DISPLAY/VIEW", "the display transform; the last is from $OCIO"},
    {.group = QUALITY_OPTIONS},
    {"plate", &TEXT, "IMAGE", "put the subject and its shadow on this picture"},
    {"rotate", &NUMBER, "DEGREES", "the turn to start at"},
    {"frames", &RANGE, "FIRST-LAST", "the numbers that #### in a name stands for"},
    GROUP("A stage's lighting", LIGHTING_OPTIONS),
    {.group = BACKGROUND_OPTIONS},
    GROUP("Reading pictures", READING_OPTIONS),
    {0}};

const Command VIEW_COMMAND = {
    .name = "view",
    .usage = "FILE.lmt [--env PANORAMA | --lighting FILE | --pattern IMAGE] [--port N] [--no-open]",
    .summary = "Relight live, in a browser",
    .operand_count = 1,
    .takes_images = true,
    .options = OPTIONS,
    .run = run,
};
