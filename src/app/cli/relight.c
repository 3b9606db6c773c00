#include "app/cli/cli.h"

#include <math.h>

static void warn_of_missing_passes(const char *name, const lumat_transport_info *info) {
    if (!info->has_passes)
        warning(
            "%s has no diffuse, specular or subsurface pass; those need \"lumat stage --passes\"",
            name);
    if (info->scene_bytes == 0)
        warning("%s does not hold its scene, so there is no albedo, normal, position or depth",
                name);
}

static Exit relight_stage(lumat_context *ctx, const Arguments *args, lumat_shot *shot,
                          const lumat_transport_info *info) {
    const char *output = text_of(args, "output");
    const lumat_layers_opts opts = {sizeof opts, .passes = given(args, "passes"),
                                    .plate_size = size_of(args, "size")};
    if (relight_frames(ctx, args, shot, &opts) != EXIT_OK)
        return EXIT_FAILED;
    const lumat_shot_info frames = frames_of(shot);
    const lumat_lighting_value *lighting = lumat_lighting_get(args->lighting);
    const lumat_size size = given(args, "size") ? opts.plate_size : info->camera;
    report_coverage(args, &frames);
    if (lighting->plate && (frames.plate.width != size.width || frames.plate.height != size.height))
        warning("the plate is %ux%u, and was resampled to the %s %ux%u", frames.plate.width,
                frames.plate.height, given(args, "size") ? "picture's" : "stage's", size.width,
                size.height);
    if (opts.passes)
        warn_of_missing_passes(args->operands[0], info);
    if (info->has_ground && !lighting->plate && !lighting->background &&
        !has_extension(output, ".exr"))
        note("with no --plate, the shadow is only in alpha; an EXR has it as a layer");
    const char *saved = text_of(args, "save-lighting");
    return outcome(ctx, saved && lumat_lighting_write(ctx, args->lighting, saved));
}

static Exit relight_by_pattern(lumat_context *ctx, const Arguments *args,
                               const lumat_transport *T) {
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    return outcome(
        ctx, read_pattern(ctx, args, &pattern) ||
                 (given(args, "as-projected") ? lumat_relight_as_projected
                                              : lumat_relight_pattern)(ctx, T, pattern, &picture) ||
                 write_picture(ctx, args, picture, size_of(args, "size"), text_of(args, "output")));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(shot) lumat_shot *shot = NULL;
    const Exit status = open_shot_to_write(ctx, args, args->operands[0], &shot);
    if (status != EXIT_OK)
        return status;
    const lumat_transport *T = frames_of(shot).transport;
    const lumat_transport_info info = info_of(T);
    if (adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    warn_of_stretching(size_of(args, "size"), info.camera);
    if (has_light(args))
        return relight_stage(ctx, args, shot, &info);
    if (!given(args, "pattern") && info.kind == LUMAT_KIND_STAGE)
        return misuse("%s is a light stage, so it needs --env, --light, --weights or --lighting",
                      args->operands[0]);
    return frames_of(shot).is_numbered
               ? misuse("a sequence of stages needs --env, --light or --weights")
               : relight_by_pattern(ctx, args, T);
}

static bool writes_exr(const Arguments *args) {
    return has_extension(text_of(args, "output"), ".exr");
}

static const Option OPTIONS[] = {
    OUTPUT("IMAGE", "the picture to write"),
    {"size", &SIZE, "WxH", "size of the picture"},
    {"pattern", &TEXT, "IMAGE", "what a projector shows", .excludes = "lighting env light weights"},
    {"as-projected", .help = "pass it through the projector's measured gamma and colours",
     .needs = "pattern"},
    {.group = QUALITY_OPTIONS, .needs = "env|light|weights"},
    {"passes", .help = "add the light of each kind and each lamp, and other passes",
     .needs = "env|light|weights EXR"},
    {"save-lighting", &TEXT, "FILE.json", "write the lighting too", .needs = "env|light|weights"},
    GROUP("A stage's lighting", LIGHTING_OPTIONS),
    {.group = BACKGROUND_OPTIONS},
    GROUP("Sequences", MOVEMENT_OPTIONS),
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command RELIGHT_COMMAND = {
    .name = "relight",
    .usage = "FILE.lmt ([--env PANORAMA] [--light X,Y,Z]... | --lighting FILE | --pattern IMAGE) "
             "-o IMAGE",
    .summary = "Make a picture under new light, without rendering again",
    .operand_count = 1,
    .options = OPTIONS,
    .facts = (const Fact[]){{"EXR", "an .exr file as the output, for its layers", writes_exr}, {0}},
    .run = run,
};
