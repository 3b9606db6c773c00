#include "app/cli/lighting.h"
#include "app/cli/serving.h"
#include "app/demo/lights.h"
#include "app/handles.h"
#include "app/report.h"
#include "app/settings.h"

#include <stdio.h>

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

static void name_frame(const char *name, uint32_t frame, char file[FILE_BYTES]) {
    if (is_sequence(name))
        snprintf(file, FILE_BYTES, "%s", with_number(name, frame).text);
    else
        snprintf(file, FILE_BYTES, "%s", name);
}

/* The name of any input that is a sequence, or NULL. */
static const char *find_sequence(const Arguments *args) {
    if (is_sequence(args->operands[0]))
        return args->operands[0];
    for (size_t i = 0; i < args->env.count; i++)
        if (is_sequence(args->env.items[i]))
            return args->env.items[i];
    return args->plate && is_sequence(args->plate) ? args->plate : NULL;
}

static Exit check_options(const Arguments *args) {
    const char *sequence = find_sequence(args);
    if (args->port > UINT16_MAX)
        return misuse("--port needs a number up to 65535");
    if (args->sets.count && args->env.count == 0)
        return misuse("--set needs --env");
    if (sequence && !args->frames.given)
        return misuse("%s is a sequence, so it needs --frames FIRST-LAST", sequence);
    if (!sequence && args->frames.given)
        return misuse(
            "--frames needs a sequence: a stage, panorama or plate with #### in its name");
    return EXIT_OK;
}

static Exit check_kind(const Arguments *args, const lumat_transport_info *info) {
    const char *path = args->operands[0];
    const bool stage = info->kind == LUMAT_KIND_STAGE;
    if (stage ? args->pattern != NULL : args->env.count > 0 || args->dome_only)
        return failure("%s: --env and --dome-only are for a light stage, and --pattern for a "
                       "projector's capture",
                       path);
    if (!stage && (args->plate || args->frames.given))
        return failure("%s: --plate and --frames are for a light stage", path);
    if (args->scale > 0 && !info->scene_bytes)
        note("%s holds no scene, so --scale has no effect", path);
    else if (args->scale > 0 && args->dome_only)
        note("--scale has no effect until you tick Sharp");
    if (!stage && args->rotate != 0)
        warning("--rotate has no effect on a projector's capture");
    return EXIT_OK;
}

static ViewSetup setup_of(const Arguments *args) {
    return (ViewSetup){.path = args->operands[0],
                       .exposure = args->exposure,
                       .pattern = args->pattern,
                       .panoramas = args->env.items,
                       .panorama_count = args->env.count,
                       .plate = args->plate,
                       .rotate = args->rotate,
                       .dome_only = args->dome_only,
                       .set_names = args->sets.items,
                       .set_name_count = args->sets.count,
                       .from = args->from.items,
                       .turns = args->from.turns,
                       .scale = args->scale,
                       .name_frame = args->frames.given ? name_frame : NULL,
                       .first_frame = args->frames.first,
                       .last_frame = args->frames.last,
                       .view = args->view,
                       .layer = args->layer,
                       .untagged = args->untagged,
                       .ignore_exif = args->ignore_exif};
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    Exit status = check_options(args);
    if (status != EXIT_OK)
        return status;
    Arguments placed = *args; /* The subject starts where the first panorama was shot. */
    for (int axis = 0; args->sets.count && !args->at.given && axis < 3; axis++)
        placed.at.at[axis] = args->from.items[0].at[axis], placed.at.given = true;
    placed.frames = (Range){0}; /* The plan's frames are outputs, and there are none. */

    OWNED(lighting_plan) LightingPlan plan = {0};
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *sunset = NULL;
    status = plan_lighting(ctx, &placed, &args->env, &plan);
    if (status != EXIT_OK)
        return status;
    char first[FILE_BYTES];
    name_frame(args->operands[0], args->frames.first, first);
    if (lumat_transport_open(ctx, first, &T))
        return outcome(ctx, true);
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    status = check_kind(args, &info);
    if (status != EXIT_OK)
        return status;
    if (info.kind == LUMAT_KIND_STAGE && args->env.count == 0 &&
        (paint_demo_light(ctx, SUNSET, &sunset) ||
         lumat_image_convert(ctx, sunset, info.colour_space)))
        return outcome(ctx, true);
    if (adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    ViewSetup setup = setup_of(args);
    setup.T = T, setup.default_panorama = sunset;
    setup.set = plan.set, setup.at = frame_position(&placed, &plan.frames, 0);
    return serve(ctx, args, &setup);
}

const Command VIEW_COMMAND = {
    .name = "view",
    .usage = "FILE.lmt [--env PANORAMA | --pattern IMAGE] [--plate IMAGE] [--frames FIRST-LAST] "
             "[--port N] [--no-open]",
    .summary = "Relight live, in a browser",
    .operand_count = 1,
    .takes_images = true,
    .options =
        " env pattern rotate exposure view port no-open dome-only scale plate frames " SET_OPTIONS
            READING_OPTIONS,
    .run = run,
};
