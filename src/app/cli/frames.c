#include "app/cli/frames.h"

#include "app/report.h"
#include "app/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void drop_frames(Frames *frames) {
    free(frames->path);
    free(frames->headings);
}

bool is_sequence(const char *name) { return has_number(name) && access(name, F_OK) != 0; }

/* --frames numbers all the steps of a path or turntable, or else picks some of them. */
static Exit number_steps(const Arguments *args, uint32_t steps, Frames *frames) {
    const Range range = args->frames;
    frames->first = range.given ? range.first : 1;
    frames->count = range.given ? range.last - range.first + 1 : steps;
    if (steps == 0 || frames->count == steps)
        return EXIT_OK;
    frames->skipped = range.first - 1;
    if (range.first >= 1 && range.last <= steps)
        return EXIT_OK;
    return failure("%s has %u frames, so --frames %u-%u neither numbers them nor picks from them",
                   args->path ? args->path : "the turntable", steps, range.first, range.last);
}

/* Panoramas that are operands are localize's, and each frame may replace its own. One that
 * serves every frame is no frame's own. */
static Exit claim_frames(lumat_context *ctx, const Arguments *args, const Texts *panoramas,
                         const Frames *frames) {
    for (uint32_t frame = 0; frame < frames->count; frame++) {
        const FileName file = frame_file(frames, args->output, frame);
        bool is_own = false;
        for (size_t i = 0; args->env.count == 0 && i < panoramas->count; i++)
            is_own |= is_sequence(panoramas->items[i]) &&
                      is_same_file(file.text, frame_file(frames, panoramas->items[i], frame).text);
        if (is_same_file(file.text, args->path))
            return failure("%s is an input, and the output %s would replace it", args->path,
                           file.text);
        if (!is_own && claim_output(ctx, args, file.text))
            return outcome(ctx, true);
    }
    return EXIT_OK;
}

Exit plan_frames(lumat_context *ctx, const Arguments *args, const Texts *panoramas,
                 Frames *frames) {
    const char *sequence = is_sequence(args->operands[0]) ? args->operands[0] : NULL;
    for (size_t i = 0; i < panoramas->count; i++)
        sequence = is_sequence(panoramas->items[i]) ? panoramas->items[i] : sequence;
    sequence = args->plate && is_sequence(args->plate) ? args->plate : sequence;
    const bool moves = args->path || args->turntable;
    const bool is_export = args->to != NULL; /* It numbers the files in its folder itself. */
    const bool numbers_output = is_export || (args->output && has_number(args->output));
    if (sequence && !moves && !args->frames.given && numbers_output)
        return misuse("%s is a sequence, so it needs --frames FIRST-LAST", sequence);
    if (args->frames.given && !sequence && !moves)
        return misuse(
            "--frames needs a sequence: a stage, panorama or plate with #### in its name, or "
            "a movement");
    *frames = (Frames){.numbered = moves || args->frames.given, .count = 1};
    if (!frames->numbered)
        return EXIT_OK;
    if (!numbers_output)
        return misuse("a sequence needs #### in its name for the frame's number, and %s has none",
                      args->output);

    size_t steps = args->turntable;
    if (args->path &&
        lumat_path_read_headings(ctx, args->path, &frames->path, &frames->headings, &steps))
        return outcome(ctx, true);
    if (args->turntable && steps != args->turntable)
        return failure("%s has %zu frames, but the turntable has %u", args->path, steps,
                       args->turntable);
    const Exit status = number_steps(args, (uint32_t)steps, frames);
    if (status != EXIT_OK)
        return status;
    if (frames->count > MOST_FRAMES)
        return failure("%u frames are past the limit of %d", frames->count, MOST_FRAMES);
    return is_export ? EXIT_OK : claim_frames(ctx, args, panoramas, frames);
}

FileName frame_file(const Frames *frames, const char *name, uint32_t frame) {
    if (frames->numbered)
        return with_number(name, frames->first + frame);
    FileName file;
    snprintf(file.text, sizeof file.text, "%s", name);
    return file;
}

lumat_position frame_position(const Arguments *args, const Frames *frames, uint32_t frame) {
    const double *at = args->at.at;
    return frames->path ? frames->path[frames->skipped + frame]
                        : (lumat_position){{at[0], at[1], at[2]}};
}

float frame_rotation(const Arguments *args, const Frames *frames, uint32_t frame) {
    const double turned = args->turntable ? 360.0 * (frames->skipped + frame) / args->turntable : 0;
    const double heading = frames->headings ? frames->headings[frames->skipped + frame] : 0;
    return (float)(args->rotate + turned - args->heading - heading);
}
