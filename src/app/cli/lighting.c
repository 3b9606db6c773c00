#include "app/cli/lighting.h"

#include "app/report.h"

#include <math.h>

void drop_lighting_plan(LightingPlan *plan) {
    lumat_lighting_free(plan->lighting);
    for (size_t i = 0; i < MOST_TEXTS; i++)
        lumat_image_free(plan->panoramas[i]);
    lumat_image_free(plan->plate);
    lumat_set_free(plan->set);
    drop_frames(&plan->frames);
}

static Exit check_options(const Arguments *args, size_t panoramas) {
    if (!args->sets.count && (args->from.count > 0 || args->at.given || args->path))
        return misuse("--from, --at and --path need --set");
    if (!args->sets.count && args->scale > 0)
        return misuse("--scale needs --set");
    if (!args->sets.count)
        return panoramas > 1 ? misuse("several panoramas need --set, and a --from for each")
                             : EXIT_OK;
    if (args->from.count != panoramas)
        return misuse("--set needs one --from for each panorama, but there are %zu for %zu",
                      args->from.count, panoramas);
    if (args->at.given == (args->path != NULL))
        return misuse("--set needs the subject's place: either --at X,Y,Z or a --path");
    return EXIT_OK;
}

Exit plan_lighting(lumat_context *ctx, const Arguments *args, const Texts *names,
                   LightingPlan *plan) {
    plan->args = args;
    plan->names = names;
    Exit status = check_options(args, names->count);
    if (status == EXIT_OK)
        status = plan_frames(ctx, args, names, &plan->frames);
    if (status != EXIT_OK)
        return status;
    return outcome(ctx, lumat_lighting_new(ctx, &plan->lighting) ||
                            (args->sets.count && lumat_set_open_all(ctx, args->sets.items,
                                                                    args->sets.count, &plan->set)));
}

Texts operand_texts(const Arguments *args) {
    Texts texts = {0};
    for (; args->operands[texts.count]; texts.count++)
        texts.items[texts.count] = args->operands[texts.count];
    return texts;
}

/* Reads the panoramas that this frame does not share with the last, and projects them all. */
static lumat_status load_panoramas(lumat_context *ctx, LightingPlan *plan, uint32_t frame) {
    const Texts *names = plan->names;
    bool changed = false;
    for (size_t i = 0; i < names->count; i++) {
        const bool varies = is_sequence(names->items[i]);
        if (plan->loaded && (!varies || frame == plan->loaded_frame))
            continue;
        const FileName file = frame_file(&plan->frames, names->items[i], frame);
        lumat_image *panorama;
        const lumat_status status =
            lumat_panorama_read(ctx, varies ? file.text : names->items[i], &panorama);
        if (status != LUMAT_OK)
            return status;
        lumat_image_free(plan->panoramas[i]);
        plan->panoramas[i] = panorama;
        changed = true;
    }
    plan->loaded = true;
    plan->loaded_frame = frame;
    if (!changed)
        return LUMAT_OK;
    if (!plan->set) {
        lumat_lighting_use_panorama(plan->lighting, plan->panoramas[0]);
        return LUMAT_OK;
    }
    lumat_lighting_use_set(plan->lighting, plan->set);
    return lumat_set_project_turned(ctx, plan->set, (const lumat_image *const *)plan->panoramas,
                                    plan->args->from.items, plan->args->from.turns, names->count);
}

static lumat_status load_plate(lumat_context *ctx, LightingPlan *plan, uint32_t frame) {
    const char *name = plan->args->plate;
    if (!name || (plan->plate && (!is_sequence(name) || frame == plan->plate_frame)))
        return LUMAT_OK;
    lumat_image_free(plan->plate);
    plan->plate = NULL, plan->plate_frame = frame;
    const FileName file = frame_file(&plan->frames, name, frame);
    const lumat_status status =
        lumat_image_read(ctx, is_sequence(name) ? file.text : name, &plan->plate);
    lumat_lighting_use_plate(plan->lighting, plan->plate);
    return status;
}

lumat_status go_to_frame(lumat_context *ctx, LightingPlan *plan, uint32_t frame) {
    const lumat_position position = frame_position(plan->args, &plan->frames, frame);
    lumat_lighting_set_position(plan->lighting, position.at);
    lumat_status status = lumat_lighting_set_rotation(
        ctx, plan->lighting, frame_rotation(plan->args, &plan->frames, frame));
    if (status == LUMAT_OK)
        status = load_plate(ctx, plan, frame);
    return status == LUMAT_OK ? load_panoramas(ctx, plan, frame) : status;
}

Exit frame_outcome(const lumat_context *ctx, const LightingPlan *plan, uint32_t frame,
                   bool failed) {
    return failed && plan->frames.numbered
               ? failure("frame %u: %s", plan->frames.first + frame, lumat_context_error(ctx))
               : outcome(ctx, failed);
}

Exit frame_weights(lumat_context *ctx, LightingPlan *plan, uint32_t frame, const lumat_dome *dome,
                   float *weights) {
    if (report_frame("Finding weights", frame, plan->frames.count) != EXIT_OK)
        return EXIT_FAILED;
    double unseen = 0, outside = 0;
    const bool failed = go_to_frame(ctx, plan, frame) ||
                        lumat_lighting_weights(ctx, plan->lighting, dome,
                                               LUMAT_OPTS(lumat_lighting_weights_opts,
                                                          .unseen = &unseen, .outside = &outside),
                                               weights);
    plan->unseen = fmax(unseen, plan->unseen);
    plan->outside = fmax(outside, plan->outside);
    return frame_outcome(ctx, plan, frame, failed);
}

Exit frame_panorama(lumat_context *ctx, LightingPlan *plan, uint32_t frame, lumat_size size,
                    const lumat_image **panorama) {
    double unseen = 0;
    const bool failed =
        go_to_frame(ctx, plan, frame) ||
        lumat_lighting_panorama(
            ctx, plan->lighting,
            LUMAT_OPTS(lumat_lighting_panorama_opts, .size = size, .unseen = &unseen), panorama);
    plan->unseen = fmax(unseen, plan->unseen);
    return frame_outcome(ctx, plan, frame, failed);
}

void report_coverage(const LightingPlan *plan) {
    const char *bound = plan->frames.count > 1 ? "up to " : "";
    if (plan->set)
        note("%s%.1f%% of the subject's view was seen by no panorama, and has a smooth fill", bound,
             100 * plan->unseen);
    if (plan->outside > 0)
        note("%s%.1f%% of the panorama's energy falls where the dome has no light", bound,
             100 * plan->outside);
}
