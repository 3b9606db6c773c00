#include "app/cli/layers.h"
#include "app/cli/lighting.h"
#include "app/files.h"
#include "app/report.h"
#include "app/settings.h"

#include <math.h>

typedef struct {
    lumat_context *ctx;
    LightingPlan *plan;
    bool is_lighting; /* Work is on the lighting of `lit_frame`, so an error names that frame. */
    uint32_t lit_frame;
    uint32_t first; /* The frame that the library's sequence starts at. */
} Job;

static bool animate(void *user, uint32_t frame, lumat_lighting *lighting) {
    (void)lighting; /* It is the plan's. */
    Job *job = user;
    job->lit_frame = job->first + frame;
    job->is_lighting = true;
    return go_to_frame(job->ctx, job->plan, job->lit_frame) == LUMAT_OK;
}

static bool write_frame(void *user, uint32_t frame, const lumat_image *picture) {
    Job *job = user;
    const Arguments *args = job->plan->args;
    const FileName file = frame_file(&job->plan->frames, args->output, job->first + frame);
    job->is_lighting = false;
    return write_picture(job->ctx, args, picture, args->size, file.text) == LUMAT_OK;
}

static Exit read_weights(lumat_context *ctx, const char *path, const lumat_transport *T,
                         lumat_lighting *lighting) {
    const lumat_dome *dome;
    if (lumat_transport_dome(ctx, T, &dome))
        return outcome(ctx, true);
    const uint32_t lights = lumat_dome_light_count(dome);
    OWNED(floats) float *weights = calloc(lights, sizeof(float[3]));
    if (!weights)
        return failure("out of memory");
    return outcome(ctx, lumat_dome_read_weights(ctx, dome, path, weights) ||
                            lumat_lighting_set_weights(ctx, lighting, weights, lights));
}

static lumat_status add_lamps(lumat_context *ctx, const Lamps *lamps, lumat_lighting *lighting) {
    lumat_status status = LUMAT_OK;
    for (const Lamp *lamp = lamps->items; !status && lamp < lamps->items + lamps->count; lamp++)
        status = lumat_lighting_add_lamp(
            ctx, lighting, lamp->direction,
            LUMAT_OPTS(lumat_lamp_opts, .irradiance = lamp->irradiance, .degrees = lamp->degrees));
    return status;
}

static Exit relight_frames(lumat_context *ctx, LightingPlan *plan, const lumat_transport *T,
                           uint32_t first, uint32_t count) {
    Job job = {ctx, plan, .first = first};
    double unseen = 0, outside = 0;
    const lumat_status status = lumat_relight_sequence(
        ctx, T, plan->lighting, count, animate, write_frame, &job,
        LUMAT_OPTS(lumat_sequence_opts, .unseen = &unseen, .outside = &outside));
    plan->unseen = fmax(unseen, plan->unseen), plan->outside = fmax(outside, plan->outside);
    return job.is_lighting && status != LUMAT_ERROR_CANCELLED
               ? frame_outcome(ctx, plan, job.lit_frame, status)
               : outcome(ctx, status);
}

static lumat_transport_info info_of(const lumat_transport *T) {
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    return info;
}

static bool has_layers(const Arguments *args, const lumat_transport *T) {
    return args->passes || info_of(T).has_ground || (args->plate && args->size.width);
}

static Exit relight_frame(lumat_context *ctx, LightingPlan *plan, const lumat_transport *T,
                          uint32_t frame) {
    const Arguments *args = plan->args;
    if (!has_layers(args, T))
        return relight_frames(ctx, plan, T, frame, 1);
    OWNED(layers) lumat_layers *layers = NULL;
    if (go_to_frame(ctx, plan, frame) ||
        lumat_relight_layers(
            ctx, T, plan->lighting,
            LUMAT_OPTS(lumat_layers_opts, .passes = args->passes, .plate_size = args->size),
            &layers))
        return frame_outcome(ctx, plan, frame, true);
    return write_layers(ctx, args, layers, frame_file(&plan->frames, args->output, frame).text);
}

/* The first turn finds any bad stage, panorama, plate or position before a frame is written. With
 * no `only` stage, each frame has its own. */
static Exit relight_one_by_one(lumat_context *ctx, LightingPlan *plan,
                               const lumat_transport *only) {
    const uint32_t count = plan->frames.count;
    Exit status = EXIT_OK;
    for (uint32_t turn = 0; status == EXIT_OK && turn < 2 * count; turn++) {
        const uint32_t frame = turn < count ? turn : turn - count;
        const FileName file = frame_file(&plan->frames, plan->args->operands[0], frame);
        OWNED(transport) lumat_transport *own = NULL;
        const lumat_dome *dome;
        if ((!only && lumat_transport_open(ctx, file.text, &own)) ||
            lumat_transport_dome(ctx, only ? only : own, &dome))
            return outcome(ctx, true);
        OWNED(floats) float *weights = calloc(lumat_dome_light_count(dome), sizeof(float[3]));
        status = !weights       ? failure("out of memory")
                 : turn < count ? frame_weights(ctx, plan, frame, dome, weights)
                                : relight_frame(ctx, plan, only ? only : own, frame);
    }
    return status;
}

static void warn_of_plate(const LightingPlan *plan, lumat_size camera) {
    const lumat_size size = plan->args->size.width ? plan->args->size : camera,
                     own = plan->plate ? lumat_image_size(plan->plate) : size;
    if (own.width != size.width || own.height != size.height)
        warning("the plate is %ux%u, and was resampled to the %s %ux%u", own.width, own.height,
                plan->args->size.width ? "picture's" : "stage's", size.width, size.height);
}

static Exit relight_stage(lumat_context *ctx, LightingPlan *plan, const lumat_transport *T) {
    const Arguments *args = plan->args;
    if (args->weights && read_weights(ctx, args->weights, T, plan->lighting) != EXIT_OK)
        return EXIT_FAILED;
    if (add_lamps(ctx, &args->lamps, plan->lighting) ||
        lumat_lighting_set_scale(ctx, plan->lighting, args->scale))
        return outcome(ctx, true);
    lumat_lighting_set_background(plan->lighting, args->background);
    lumat_lighting_set_dome_only(plan->lighting, args->dome_only || args->weights);

    const Frames *frames = &plan->frames;
    const bool has_stages = frames->numbered && is_sequence(args->operands[0]);
    const lumat_transport_info info = info_of(T);
    const Exit status = has_stages || has_layers(args, T)
                            ? relight_one_by_one(ctx, plan, has_stages ? NULL : T)
                            : relight_frames(ctx, plan, T, 0, frames->count);
    if (status != EXIT_OK)
        return status;
    report_coverage(plan);
    warn_of_plate(plan, info.camera);
    if (args->passes)
        warn_of_missing_passes(args->operands[0], &info);
    if (info.has_ground && !args->plate && !args->background && !is_exr_name(args->output))
        note("with no --plate, the shadow is only in alpha; an EXR has it as a layer");
    return status;
}

static Exit relight_by_pattern(lumat_context *ctx, const Arguments *args,
                               const lumat_transport *T) {
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    return outcome(ctx,
                   read_pattern(ctx, args, &pattern) ||
                       (args->as_projected ? lumat_relight_as_projected
                                           : lumat_relight_pattern)(ctx, T, pattern, &picture) ||
                       write_picture(ctx, args, picture, args->size, args->output));
}

static Exit check_options(const Arguments *args) {
    const bool can_turn = args->env.count > 0 || args->lamps.count > 0;
    const int stage_lights = can_turn + !!args->weights;
    if (stage_lights + !!args->pattern > 1)
        return misuse("give only one of --pattern, --weights, and --env with any --light");
    if (!args->env.count && (args->background || args->sets.count))
        return misuse("--background and --set need --env");
    if (!can_turn && (args->rotate != 0 || args->turntable || args->heading != 0))
        return misuse("--heading, --rotate and --turntable need --env or --light");
    if (args->as_projected && !args->pattern)
        return misuse("--as-projected needs --pattern");
    if (!stage_lights && args->dome_only)
        return misuse("--dome-only needs --env or --light");
    if (!stage_lights && (args->plate || args->passes))
        return misuse("--plate and --passes need --env, --light or --weights");
    if (args->plate && args->background)
        return misuse("give only one of --plate and --background");
    if (args->passes && !is_exr_name(args->output))
        return misuse("--passes writes layers, so the output must be an .exr file");
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const bool has_stage_light = args->env.count > 0 || args->lamps.count > 0 || args->weights;
    OWNED(lighting_plan) LightingPlan plan = {0};
    Exit status = check_options(args);
    if (status == EXIT_OK)
        status = plan_lighting(ctx, args, &args->env, &plan);
    if (status != EXIT_OK)
        return status;
    OWNED(transport) lumat_transport *T = NULL;
    const char *name = args->operands[0];
    if (is_sequence(name) && plan.frames.numbered && !has_stage_light)
        return misuse("a sequence of stages needs --env, --light or --weights");
    const FileName first = frame_file(&plan.frames, name, 0);
    if (lumat_transport_open(ctx, is_sequence(name) ? first.text : name, &T) ||
        adopt_colour_space(ctx, T))
        return outcome(ctx, true);
    const lumat_transport_info info = info_of(T);
    warn_of_stretching(args->size, info.camera);
    if (has_stage_light)
        return relight_stage(ctx, &plan, T);
    if (!args->pattern && info.kind == LUMAT_KIND_STAGE)
        return misuse("%s is a light stage, so it needs --env, --light or --weights",
                      args->operands[0]);
    return relight_by_pattern(ctx, args, T);
}

const Command RELIGHT_COMMAND = {
    .name = "relight",
    .usage = "FILE.lmt ([--env PANORAMA] [--light X,Y,Z]... | --pattern IMAGE | --weights FILE) -o "
             "IMAGE",
    .summary = "Make a picture under new light, without rendering again",
    .operand_count = 1,
    .needs_output = true,
    .options = " env rotate background pattern light weights size path turntable frames dome-only "
               "scale heading as-projected plate passes " SET_OPTIONS PICTURE_OPTIONS,
    .run = run,
};
