/* The subject under each lamp alone, and under the rest of the light. */
#include "relight/passes.h"

#include <stdio.h>

typedef struct {
    LightStage stage;
    Lighting *whole;
    Layers *layers;
    Progress progress;
    size_t done, count;
} Groups;

/* A lighting with no light, which borrows the whole one's environment. */
static Lighting dark_part(const Lighting *whole) {
    const LightingEnvironment *environment = &whole->environment;
    return (Lighting){{environment->panorama, environment->set, environment->at},
                      .environment_off = true,
                      .dome_only = whole->dome_only,
                      .scale = whole->scale,
                      .warned_of_scale = true,
                      .rotate = whole->rotate};
}

/* The part shares the whole lighting's camera paths and fits. */
static bool add_group(Context *ctx, Groups *groups, Lighting *part, const char *name) {
    const double step = 1 / (double)groups->count, from = step * (double)groups->done++;
    const SharpOptions options = {.keep_hits = true,
                                  .progress = progress_part(groups->progress, from, from + step)};
    Image *picture =
        layers_add(ctx, groups->layers, name, "RGB", stage_picture(ctx, groups->stage, 4));
    SCOPED_IMAGE Image *shadow = NULL;
    memcpy(part->hits, groups->whole->hits, sizeof part->hits);
    part->predictor = groups->whole->predictor;
    const bool ok = picture && fill_subject(ctx, groups->stage, part, options, picture, &shadow);
    memcpy(groups->whole->hits, part->hits, sizeof part->hits);
    groups->whole->predictor = part->predictor;
    suns_free(&part->suns);
    environment_free(&part->environment);
    sources_free(part->sources);
    return ok;
}

bool add_light_groups(Context *ctx, LightStage stage, Lighting *lighting, const Image *subject,
                      Progress progress, Layers *layers) {
    const bool has_lamps = is_sharp(stage, lighting) && has_environment_light(lighting);
    SCOPED_MEMORY uint8_t *labels =
        has_lamps ? label_lamps(ctx, lighting->sources->panorama, &lighting->track) : NULL;
    if (has_lamps && !labels)
        return false;
    const size_t first = layers->list.count, found = has_lamps ? lighting->track.count : 0;
    Groups groups = {stage, lighting, layers, progress, .count = lighting->lamps.count + found + 1};
    char name[40];
    for (size_t k = 0; k < lighting->lamps.count; k++) {
        Lighting part = dark_part(lighting);
        part.lamps.items = lighting->lamps.items + k, part.lamps.count = 1;
        snprintf(name, sizeof name, "light_lamp%zu", k + 1);
        if (!add_group(ctx, &groups, &part, name))
            return false;
    }
    for (size_t k = 1; k <= found + 1; k++) {
        const bool is_rest = k > found;
        Lighting part = dark_part(lighting);
        part.environment_off = lighting->environment_off;
        part.environment.labels = labels, part.environment.label = is_rest ? 0 : (uint8_t)k;
        part.weights = is_rest ? lighting->weights : NULL, part.lights = lighting->lights;
        snprintf(name, sizeof name, "light_env%zu", k);
        if (!add_group(ctx, &groups, &part, is_rest ? "light_rest" : name))
            return false;
    }
    layers_share_out(layers, first, subject);
    return true;
}
