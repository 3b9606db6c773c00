/* A lighting's parts: each lamp alone, each of the panorama's lamps, and the rest. */
#include "relight/passes.h"

#include <stdio.h>

/* The most for a set's panorama, when its lamps are sought. */
static const Size LOCALIZED = {1024, 512};

void light_groups_free(LightGroups *groups) {
    free(groups->list.items);
    free(groups->labels);
}

static Lighting dark_part(const Lighting *whole) {
    Lighting part = *whole;
    part.environment_off = true, part.lamp_count = 0, part.weights = NULL;
    return part;
}

static bool add_group(Context *ctx, LightStage stage, Lighting part, const char *name,
                      Layers *layers, LightGroups *groups) {
    Image *picture = layers_add(ctx, layers, name, "RGB", stage_picture(ctx, stage, 4));
    return picture && LIST_PUSH(ctx, &groups->list, (LightGroup){part, picture});
}

bool add_light_groups(Context *ctx, Relighter *relighter, const Lighting *lighting, Layers *layers,
                      LightGroups *groups) {
    const LightStage stage = relighter->stage;
    const LightingEnvironment *environment = &lighting->environment;
    const Image *panorama = NULL;
    if (is_sharp(stage, lighting) && has_environment_light(lighting) &&
        !((panorama =
               environment_panorama(ctx, environment, &relighter->localized,
                                    environment_size_within(environment, LOCALIZED), false)) &&
          (groups->labels = label_lamps(ctx, panorama, &relighter->track))))
        return false;
    char name[40];
    for (size_t k = 0; k < lighting->lamp_count; k++) {
        Lighting part = dark_part(lighting);
        part.lamps += k, part.lamp_count = 1;
        snprintf(name, sizeof name, "light_lamp%zu", k + 1);
        if (!add_group(ctx, stage, part, name, layers, groups))
            return false;
    }
    for (size_t k = 1, found = panorama ? relighter->track.count : 0; k <= found + 1; k++) {
        const bool is_rest = k > found;
        Lighting part = dark_part(lighting);
        part.environment_off = lighting->environment_off;
        part.environment.labels = groups->labels, part.environment.label = is_rest ? 0 : (uint8_t)k;
        part.environment.labelled = panorama ? panorama->size : (Size){0};
        part.weights = is_rest ? lighting->weights : NULL;
        snprintf(name, sizeof name, "light_env%zu", k);
        if (!add_group(ctx, stage, part, is_rest ? "light_rest" : name, layers, groups))
            return false;
    }
    return true;
}
