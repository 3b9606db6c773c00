#include "files.h"
#include "lighting.h"
#include "report.h"

/* T is read once for as many frames as fit in this many bytes of pictures. */
enum { BATCH_BYTES = 1 << 30, MOST_IN_BATCH = 256 };

typedef struct {
    const lumat_transport *T;
    const lumat_dome *dome;
    lumat_transport_info info;
    float *weights; /* [frame][light][channel] */
    lumat_image *pictures[MOST_IN_BATCH];
    uint32_t batch; /* How many pictures there are. */
} Stage;

static void drop_stage(Stage *stage) {
    free(stage->weights);
    for (size_t i = 0; i < stage->batch; i++)
        lumat_image_free(stage->pictures[i]);
}

static float *weights_of(const Stage *stage, uint32_t frame) {
    return stage->weights + 3 * (size_t)frame * stage->info.lights;
}

static Exit prepare_stage(lumat_context *ctx, uint32_t frames, Stage *stage) {
    if (lumat_transport_dome(ctx, stage->T, &stage->dome))
        return outcome(ctx, true);
    stage->weights = calloc((size_t)frames * stage->info.lights, 3 * sizeof(float));
    if (!stage->weights)
        return failure("out of memory");
    const lumat_size size = stage->info.camera;
    const size_t room = BATCH_BYTES / (4 * sizeof(float) * size.width * size.height);
    do {
        if (lumat_image_new(ctx, size, 4, &stage->pictures[stage->batch++]))
            return outcome(ctx, true);
    } while (stage->batch < frames && stage->batch < room && stage->batch < MOST_IN_BATCH);
    return EXIT_OK;
}

static Exit find_weights(lumat_context *ctx, Lighting *lighting, const Stage *stage) {
    const Arguments *args = lighting->args;
    if (args->weights)
        return outcome(ctx,
                       lumat_dome_read_weights(ctx, stage->dome, args->weights, stage->weights));
    if (args->light.given)
        return outcome(ctx,
                       lumat_dome_lamp_weights(ctx, stage->dome, args->light.at, stage->weights));
    Exit status = EXIT_OK;
    for (uint32_t frame = 0; status == EXIT_OK && frame < lighting->frames.count; frame++)
        status = frame_weights(ctx, lighting, frame, stage->dome, weights_of(stage, frame));
    return status;
}

static Exit write_frame(lumat_context *ctx, Lighting *lighting, const Stage *stage,
                        uint32_t frame) {
    const Arguments *args = lighting->args;
    const lumat_image *picture = stage->pictures[frame % stage->batch], *panorama;
    if (report_frame("Writing frames", frame, lighting->frames.count) != EXIT_OK)
        return EXIT_FAILED;
    OWNED(image) lumat_image *localized = NULL;
    OWNED(image) lumat_image *composite = NULL;
    if (args->background) {
        const float rotate = frame_rotation(args, &lighting->frames, frame);
        if (frame_panorama(ctx, lighting, frame, AS_IT_IS, &panorama, &localized) != EXIT_OK)
            return EXIT_FAILED;
        if (lumat_add_background(ctx, stage->T, picture, panorama,
                                 LUMAT_OPTS(lumat_panorama_opts, .rotate = rotate), &composite))
            return outcome(ctx, true);
    }
    const FileName file = frame_file(&lighting->frames, args->output, frame);
    return outcome(
        ctx, write_picture(ctx, args, composite ? composite : picture, args->size, file.text));
}

/* All weights come first, so that bad input stops a sequence before any of it is written. */
static Exit relight_stage(lumat_context *ctx, Lighting *lighting, Stage *stage) {
    const uint32_t frames = lighting->frames.count;
    Exit status = prepare_stage(ctx, frames, stage);
    if (status == EXIT_OK)
        status = find_weights(ctx, lighting, stage);
    for (uint32_t frame = 0; status == EXIT_OK && frame < frames; frame++) {
        const uint32_t left = frames - frame;
        if (frame % stage->batch == 0 &&
            lumat_relight_frames(ctx, stage->T, weights_of(stage, frame), stage->info.lights,
                                 stage->pictures, left < stage->batch ? left : stage->batch,
                                 LUMAT_OPTS(lumat_frames_opts, .covered_only = true)))
            return outcome(ctx, true);
        status = write_frame(ctx, lighting, stage, frame);
    }
    if (status == EXIT_OK)
        report_lighting(lighting);
    return status;
}

static Exit relight_by_pattern(lumat_context *ctx, const Arguments *args,
                               const lumat_transport *T) {
    OWNED(image) lumat_image *pattern = NULL;
    OWNED(image) lumat_image *picture = NULL;
    return outcome(ctx, read_pattern(ctx, args, &pattern) ||
                            lumat_relight_pattern(ctx, T, pattern, &picture) ||
                            write_picture(ctx, args, picture, args->size, args->output));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const int stage_lights = (args->env.count > 0) + !!args->weights + args->light.given;
    if (stage_lights + !!args->pattern > 1)
        return misuse("give only one of --env, --pattern, --light and --weights");
    if (!args->env.count && (args->background || args->rotate != 0 || args->turntable || args->set))
        return misuse("--rotate, --turntable, --background and --set need --env");

    OWNED(lighting) Lighting lighting = {0};
    const Exit status = open_lighting(ctx, args, &args->env, &lighting);
    if (status != EXIT_OK)
        return status;
    OWNED(transport) lumat_transport *T = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T))
        return outcome(ctx, true);
    OWNED(stage) Stage stage = {.T = T, .info.struct_size = sizeof stage.info};
    lumat_transport_describe(T, &stage.info);
    if (stage_lights > 0)
        return relight_stage(ctx, &lighting, &stage);
    if (!args->pattern && stage.info.kind == LUMAT_KIND_STAGE)
        return misuse("%s is a light stage, so it needs --env, --light or --weights",
                      args->operands[0]);
    return relight_by_pattern(ctx, args, T);
}

const Command RELIGHT_COMMAND = {
    .name = "relight",
    .usage =
        "FILE.lmt (--env PANORAMA | --pattern IMAGE | --light X,Y,Z | --weights FILE) -o IMAGE",
    .summary = "Make a picture under new light, with no ray tracing",
    .operand_count = 1,
    .needs_output = true,
    .options =
        " env rotate background pattern light weights size path turntable frames " SET_OPTIONS
            PICTURE_OPTIONS,
    .run = run,
};
