#include "lighting/sources/suns.h"

#include "image/panorama/panorama.h"

static const Size FINEST = {1024, 512};

/* Of a sun's light: the mean cosine of the angle from its middle, for about 8 degrees. */
static const float LEAST_FOCUS = 0.99f;

void suns_free(Suns *suns) {
    for (size_t k = 0; k < MOST_PANORAMA_LAMPS; k++)
        free(suns->texels[k].items);
    *suns = (Suns){0};
}

static bool is_small(const VirtualLamps *texels) {
    Vec3 flow = BLACK;
    float energy = 0;
    for (size_t i = 0; i < texels->count; i++) {
        flow += texels->items[i].direction * sum3(texels->items[i].irradiance);
        energy += sum3(texels->items[i].irradiance);
    }
    return length(flow / energy) > LEAST_FOCUS;
}

bool suns_update(Context *ctx, LightingEnvironment *environment, Suns *suns) {
    if (suns->is_known && suns->version == environment->version)
        return true;
    suns_free(suns);
    const Image *seen =
        environment_panorama(ctx, environment, environment_size_within(environment, FINEST), false);
    const Size size = seen && seen->size.width <= FINEST.width ? seen->size : FINEST;
    SCOPED_IMAGE Image *panorama = seen ? image_resample(ctx, seen, size, false) : NULL;
    SCOPED_MEMORY uint8_t *labels = panorama ? label_lamps(ctx, panorama, &(LampTrack){0}) : NULL;
    if (!labels)
        return false;
    for (size_t i = 0; i < pixel_count(size); i++)
        if (labels[i] > 0 &&
            !LIST_PUSH(ctx, &suns->texels[labels[i] - 1],
                       (VirtualLamp){texel_direction(size, i), texel_irradiance(panorama, i)}))
            return false;
    for (size_t k = 0; k < MOST_PANORAMA_LAMPS; k++)
        if (!is_small(&suns->texels[k]))
            suns->texels[k].count = 0;
    suns->is_known = true, suns->version = environment->version;
    return true;
}
