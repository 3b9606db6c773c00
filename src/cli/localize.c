#include "files.h"
#include "lighting.h"
#include "report.h"

/* Meets any bad panorama or position before the first frame is written. */
static Exit rehearse(lumat_context *ctx, Lighting *lighting) {
    OWNED(dome) lumat_dome *dome = NULL;
    float weights[3 * 12];
    Exit status = outcome(ctx, lumat_dome_new(ctx, 12, &dome));
    for (uint32_t frame = 0; status == EXIT_OK && frame < lighting->frames.count; frame++)
        status = frame_weights(ctx, lighting, frame, dome, weights);
    lighting->unseen = 0;
    return status;
}

static Exit write_frame(lumat_context *ctx, Lighting *lighting, uint32_t frame) {
    const Arguments *args = lighting->args;
    const FileName file = frame_file(&lighting->frames, args->output, frame);
    if (lumat_image_check_path(ctx, file.text))
        return outcome(ctx, true);
    const lumat_image *panorama;
    OWNED(image) lumat_image *made = NULL;
    const Exit status = frame_panorama(ctx, lighting, frame, args->size, &panorama, &made);
    return status != EXIT_OK
               ? status
               : outcome(ctx, write_picture(ctx, args, panorama, AS_IT_IS, file.text));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!args->set)
        return misuse("--set is missing; usage: lumat localize %s", LOCALIZE_COMMAND.usage);
    const Texts names = operand_texts(args);
    OWNED(lighting) Lighting lighting = {0};
    Exit status = open_lighting(ctx, args, &names, &lighting);
    if (status == EXIT_OK && lighting.frames.count > 1)
        status = rehearse(ctx, &lighting);
    for (uint32_t frame = 0; status == EXIT_OK && frame < lighting.frames.count; frame++)
        status = write_frame(ctx, &lighting, frame);
    if (status == EXIT_OK && args->json)
        print_json(json_pack("{s:f}", "unseen", lighting.unseen));
    else if (status == EXIT_OK)
        report_lighting(&lighting);
    return status;
}

const Command LOCALIZE_COMMAND = {
    .name = "localize",
    .usage = "PANORAMA... --set MESH --from X,Y,Z... (--at X,Y,Z | --path FILE) -o PANORAMA",
    .summary = "See a panorama again from another place in its set",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .needs_output = true,
    .options = SET_OPTIONS " path frames size json " PICTURE_OPTIONS,
    .run = run,
};
