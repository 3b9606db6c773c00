#include "lighting/sources/suns.h"

#include "image/panorama/panorama.h"

/* Suns are sought at no more than this size. A larger one would place them no better. */
static const Size FINEST = {1024, 512};

/* Of a sun's light: the mean cosine of the angle from its middle, for about 8 degrees. */
static const float LEAST_FOCUS = 0.99f;

void suns_free(Suns *suns) {
    for (size_t k = 0; k < MOST_PANORAMA_LAMPS; k++)
        free(suns->parts[k].items);
    *suns = (Suns){0};
}

static bool is_small(const VirtualLamps *parts) {
    Vec3 flow = BLACK;
    float energy = 0;
    for (size_t i = 0; i < parts->count; i++) {
        flow += parts->items[i].direction * sum3(parts->items[i].irradiance);
        energy += sum3(parts->items[i].irradiance);
    }
    return length(flow / energy) > LEAST_FOCUS;
}

bool suns_update(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                 Suns *suns) {
    if (suns->stamp == environment->stamp)
        return true;
    suns_free(suns);
    const Image *seen = environment_panorama(ctx, environment, kept,
                                             environment_size_within(environment, FINEST), false);
    const Size size = seen && seen->size.width <= FINEST.width ? seen->size : FINEST;
    SCOPED_IMAGE Image *panorama = seen ? image_resample(ctx, seen, size, false) : NULL;
    SCOPED_MEMORY uint8_t *labels = panorama ? label_lamps(ctx, panorama, &(LampTrack){0}) : NULL;
    SCOPED(sky_lamps_free) SkyLamps sky = {0};
    if (!labels ||
        !find_sky_lamps(ctx, panorama,
                        (float)(LAMP_BRIGHTNESS * panorama_energy(panorama) / (4 * M_PI)), 0, &sky))
        return false;
    for (size_t i = 0; i < sky.bright.count; i++) {
        const uint8_t label = labels[panorama_cell(size, sky.bright.items[i].direction)];
        if (label > 0 && !LIST_PUSH(ctx, &suns->parts[label - 1], sky.bright.items[i]))
            return false;
    }
    for (size_t k = 0; k < MOST_PANORAMA_LAMPS; k++)
        if (!is_small(&suns->parts[k]))
            suns->parts[k].count = 0;
    suns->stamp = environment->stamp;
    return true;
}
