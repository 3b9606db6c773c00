#include "lighting.h"

#include "report.h"

#include <math.h>

void drop_lighting(Lighting *lighting) {
    for (size_t i = 0; i < MOST_TEXTS; i++)
        lumat_image_free(lighting->panoramas[i]);
    lumat_set_free(lighting->set);
    drop_frames(&lighting->frames);
}

static Exit check_options(const Arguments *args, size_t panoramas) {
    if (!args->set && (args->from.count > 0 || args->at.given || args->path))
        return misuse("--from, --at and --path need --set");
    if (!args->set)
        return panoramas > 1 ? misuse("several panoramas need --set, and a --from for each")
                             : EXIT_OK;
    if (args->from.count != panoramas)
        return misuse("--set needs one --from for each panorama, but there are %zu for %zu",
                      args->from.count, panoramas);
    if (args->at.given == (args->path != NULL))
        return misuse("--set needs the subject's place: either --at X,Y,Z or a --path");
    return EXIT_OK;
}

Exit open_lighting(lumat_context *ctx, const Arguments *args, const Texts *names,
                   Lighting *lighting) {
    lighting->args = args;
    lighting->names = names;
    Exit status = check_options(args, names->count);
    if (status == EXIT_OK)
        status = plan_frames(ctx, args, names, &lighting->frames);
    return status == EXIT_OK && args->set
               ? outcome(ctx, lumat_set_open(ctx, args->set, &lighting->set))
               : status;
}

Texts operand_texts(const Arguments *args) {
    Texts texts = {0};
    for (; args->operands[texts.count]; texts.count++)
        texts.items[texts.count] = args->operands[texts.count];
    return texts;
}

/* Reads the panoramas that this frame does not share with the last, and projects them all. */
static lumat_status load_frame(lumat_context *ctx, Lighting *lighting, uint32_t frame) {
    const Texts *names = lighting->names;
    bool changed = false;
    for (size_t i = 0; i < names->count; i++) {
        const bool varies = is_sequence(names->items[i]);
        if (lighting->loaded && (!varies || frame == lighting->loaded_frame))
            continue;
        const FileName file = frame_file(&lighting->frames, names->items[i], frame);
        lumat_image *panorama;
        const lumat_status status =
            lumat_panorama_read(ctx, varies ? file.text : names->items[i], &panorama);
        if (status != LUMAT_OK)
            return status;
        lumat_image_free(lighting->panoramas[i]);
        lighting->panoramas[i] = panorama;
        changed = true;
    }
    lighting->loaded = true;
    lighting->loaded_frame = frame;
    return changed && lighting->set
               ? lumat_set_project(ctx, lighting->set,
                                   (const lumat_image *const *)lighting->panoramas,
                                   lighting->args->from.items, names->count)
               : LUMAT_OK;
}

static Exit frame_outcome(const lumat_context *ctx, const Lighting *lighting, uint32_t frame,
                          bool failed) {
    return failed && lighting->frames.numbered
               ? failure("frame %u: %s", lighting->frames.first + frame, lumat_context_error(ctx))
               : outcome(ctx, failed);
}

Exit frame_weights(lumat_context *ctx, Lighting *lighting, uint32_t frame, const lumat_dome *dome,
                   float *weights) {
    const Frames *frames = &lighting->frames;
    if (report_frame("Finding weights", frame, frames->count) != EXIT_OK)
        return EXIT_FAILED;
    const float rotate = frame_rotation(lighting->args, frames, frame);
    double unseen = 0, outside = 0;
    const bool failed =
        load_frame(ctx, lighting, frame) ||
        (lighting->set ? lumat_set_weights(ctx, lighting->set, dome,
                                           frame_position(lighting->args, frames, frame),
                                           LUMAT_OPTS(lumat_set_weights_opts, .rotate = rotate,
                                                      .unseen = &unseen, .outside = &outside),
                                           weights)
                       : lumat_dome_weights(
                             ctx, dome, lighting->panoramas[0],
                             LUMAT_OPTS(lumat_panorama_opts, .rotate = rotate, .outside = &outside),
                             weights));
    lighting->unseen = fmax(unseen, lighting->unseen);
    lighting->outside = fmax(outside, lighting->outside);
    return frame_outcome(ctx, lighting, frame, failed);
}

Exit frame_panorama(lumat_context *ctx, Lighting *lighting, uint32_t frame, lumat_size size,
                    const lumat_image **panorama, lumat_image **made) {
    double unseen = 0;
    const bool failed =
        load_frame(ctx, lighting, frame) ||
        (lighting->set &&
         lumat_localize(ctx, lighting->set,
                        frame_position(lighting->args, &lighting->frames, frame),
                        LUMAT_OPTS(lumat_localize_opts, .size = size, .unseen = &unseen), made));
    *panorama = lighting->set ? *made : lighting->panoramas[0];
    lighting->unseen = fmax(unseen, lighting->unseen);
    return frame_outcome(ctx, lighting, frame, failed);
}

void report_lighting(const Lighting *lighting) {
    const char *bound = lighting->frames.count > 1 ? "up to " : "";
    if (lighting->set)
        note("%s%.1f%% of the subject's view was seen by no panorama, and has a smooth fill", bound,
             100 * lighting->unseen);
    if (lighting->outside > 0)
        note("%s%.1f%% of the panorama's energy falls where the dome has no light", bound,
             100 * lighting->outside);
}
