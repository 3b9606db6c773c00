#include "app/cli/lighting.h"
#include "app/files.h"
#include "app/report.h"

/* Finds any bad panorama or position before the first frame is written. */
static Exit check_frames(lumat_context *ctx, LightingPlan *plan) {
    OWNED(dome) lumat_dome *dome = NULL;
    float weights[3 * 12];
    Exit status = outcome(ctx, lumat_dome_new(ctx, 12, &dome));
    for (uint32_t frame = 0; status == EXIT_OK && frame < plan->frames.count; frame++)
        status = frame_weights(ctx, plan, frame, dome, weights);
    plan->unseen = 0;
    return status;
}

static Exit write_frame(lumat_context *ctx, LightingPlan *plan, uint32_t frame) {
    const Arguments *args = plan->args;
    const FileName file = frame_file(&plan->frames, args->output, frame);
    if (lumat_image_check_path(ctx, file.text))
        return outcome(ctx, true);
    const lumat_image *panorama;
    const Exit status = frame_panorama(ctx, plan, frame, args->size, &panorama);
    return status != EXIT_OK ? status
                             : outcome(ctx, write_panorama(ctx, args, panorama, file.text));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!args->sets.count)
        return misuse("--set is missing; usage: lumat localize %s", LOCALIZE_COMMAND.usage);
    const Texts names = operand_texts(args);
    OWNED(lighting_plan) LightingPlan plan = {0};
    Exit status = plan_lighting(ctx, args, &names, &plan);
    if (plan.frames.headings)
        warning("%s: its headings have no effect, since a panorama keeps the set's axes",
                args->path);
    if (status == EXIT_OK && plan.frames.count > 1)
        status = check_frames(ctx, &plan);
    for (uint32_t frame = 0; status == EXIT_OK && frame < plan.frames.count; frame++)
        status = write_frame(ctx, &plan, frame);
    if (status == EXIT_OK && args->json)
        print_json(json_pack("{s:f}", "unseen", plan.unseen));
    else if (status == EXIT_OK)
        report_coverage(&plan);
    return status;
}

const Command LOCALIZE_COMMAND = {
    .name = "localize",
    .usage = "PANORAMA... --set MESH --from X,Y,Z... (--at X,Y,Z | --path FILE) -o PANORAMA",
    .summary = "See a panorama again from another place in its set",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .needs_output = true,
    .takes_images = true,
    .may_replace_input = true,
    .options = SET_OPTIONS " path frames size json " PICTURE_OPTIONS,
    .run = run,
};
