/* The subject under each lamp alone, and under the rest of the light. */
#include "relight/passes.h"

#include <stdio.h>

typedef struct {
    Relighter *relighter;
    Layers *layers;
    Progress progress;
    size_t done, count;
} Groups;

static Lighting dark_part(const Lighting *whole) {
    Lighting part = *whole;
    part.environment_off = true, part.lamp_count = 0, part.weights = NULL;
    return part;
}

static bool add_group(Context *ctx, Groups *groups, const Lighting *part, const char *name) {
    const double step = 1 / (double)groups->count, from = step * (double)groups->done++;
    const FrameOptions options = {.keep_hits = true,
                                  .progress = progress_part(groups->progress, from, from + step)};
    Image *picture = layers_add(ctx, groups->layers, name, "RGB",
                                stage_picture(ctx, groups->relighter->stage, 4));
    SCOPED_IMAGE Image *shadow = NULL;
    return picture && fill_subject(ctx, groups->relighter, part, options, picture, &shadow);
}

bool add_light_groups(Context *ctx, Relighter *relighter, const Lighting *lighting,
                      const Image *subject, Progress progress, Layers *layers) {
    const LightStage stage = relighter->stage;
    const bool has_lamps = is_sharp(stage, lighting) && has_environment_light(lighting);
    SCOPED_MEMORY uint8_t *labels =
        has_lamps ? label_lamps(ctx, relighter->sources->panorama, &relighter->track) : NULL;
    if (has_lamps && !labels)
        return false;
    const size_t first = layers->list.count, found = has_lamps ? relighter->track.count : 0;
    Groups groups = {relighter, layers, progress, .count = lighting->lamp_count + found + 1};
    char name[40];
    for (size_t k = 0; k < lighting->lamp_count; k++) {
        Lighting part = dark_part(lighting);
        part.lamps += k, part.lamp_count = 1;
        snprintf(name, sizeof name, "light_lamp%zu", k + 1);
        if (!add_group(ctx, &groups, &part, name))
            return false;
    }
    for (size_t k = 1; k <= found + 1; k++) {
        const bool is_rest = k > found;
        Lighting part = dark_part(lighting);
        part.environment_off = lighting->environment_off;
        part.environment.labels = labels, part.environment.label = is_rest ? 0 : (uint8_t)k;
        part.weights = is_rest ? lighting->weights : NULL;
        snprintf(name, sizeof name, "light_env%zu", k);
        if (!add_group(ctx, &groups, &part, is_rest ? "light_rest" : name))
            return false;
    }
    layers_share_out(layers, first, subject);
    return true;
}
