#include "demo_lights.h"
#include "lighting.h"
#include "report.h"
#include "serving.h"
#include "settings.h"
#include "view/handles.h"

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

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (args->port > UINT16_MAX)
        return misuse("--port needs a number up to 65535");
    if (args->sets.count && args->env.count == 0)
        return misuse("--set needs --env");
    Arguments placed = *args; /* The subject starts where the first panorama was shot. */
    for (int axis = 0; args->sets.count && !args->at.given && axis < 3; axis++)
        placed.at.at[axis] = args->from.items[0].at[axis], placed.at.given = true;

    OWNED(lighting_plan) LightingPlan plan = {0};
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *sunset = NULL;
    const Exit status = plan_lighting(ctx, &placed, &args->env, &plan);
    if (status != EXIT_OK)
        return status;
    if (lumat_transport_open(ctx, args->operands[0], &T))
        return outcome(ctx, true);
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    if (info.kind == LUMAT_KIND_STAGE ? args->pattern != NULL
                                      : args->env.count > 0 || args->dome_only)
        return failure("%s: --env and --dome-only are for a light stage, and --pattern for a "
                       "projector's capture",
                       args->operands[0]);
    if (args->scale > 0 && !info.scene_bytes)
        note("%s holds no scene, so --scale has no effect", args->operands[0]);
    else if (args->scale > 0 && args->dome_only)
        note("--scale has no effect until you tick Sharp");
    if (info.kind == LUMAT_KIND_STAGE && args->env.count == 0 &&
        (paint_demo_light(ctx, SUNSET, &sunset) ||
         lumat_image_convert(ctx, sunset, info.colour_space)))
        return outcome(ctx, true);
    if (info.kind != LUMAT_KIND_STAGE && args->rotate != 0)
        warning("--rotate has no effect on a projector's capture");
    if (adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    return serve(ctx, args,
                 &(ViewSetup){args->operands[0], T, args->exposure, args->pattern, args->env.items,
                              args->env.count, sunset, args->rotate, plan.set, args->from.items,
                              frame_position(&placed, &plan.frames, 0), args->scale,
                              args->dome_only, args->from.turns});
}

const Command VIEW_COMMAND = {
    .name = "view",
    .usage = "FILE.lmt [--env PANORAMA | --pattern IMAGE] [--port N] [--no-open]",
    .summary = "Relight live, in a browser",
    .operand_count = 1,
    .takes_images = true,
    .options = " env pattern rotate exposure view port no-open dome-only scale " SET_OPTIONS
        READING_OPTIONS,
    .run = run,
};
