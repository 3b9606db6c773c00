#include "lighting/lighting.h"

#include <xxhash.h>

bool check_finite_weights(Context *ctx, const float *weights, uint32_t lights) {
    for (size_t i = 0; i < 3 * (size_t)lights; i++)
        if (!isfinite(weights[i]))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "the weight of light %zu is not a finite number",
                        i / 3);
    return true;
}

bool check_light_count(Context *ctx, const Lighting *lighting, const Dome *dome) {
    return !lighting->weights || lighting->lights == dome->lights ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s: there are weights for %u lights, but the dome has %u", lighting->weights_name,
                lighting->lights, dome->lights);
}

bool lighting_weights(Context *ctx, const Lighting *lighting, const Dome *dome, float *weights,
                      Coverage *coverage) {
    static const LightingEnvironment DARK;
    if (!check_light_count(ctx, lighting, dome) ||
        !environment_weights(ctx, lighting->environment_off ? &DARK : &lighting->environment, dome,
                             lighting->rotate, weights, coverage))
        return false;
    for (size_t i = 0; i < lighting->lamp_count; i++) {
        const DistantLamp lamp = lighting_lamp(lighting, i);
        if (!add_lamp_weights(ctx, &lamp, dome, weights))
            return false;
    }
    for (size_t k = 0; lighting->weights && k < 3 * (size_t)dome->lights; k++)
        weights[k] += lighting->weights[k];
    return true;
}

Quality quality_named(const char *name) {
    static const char *const NAMES[QUALITIES] = {"normal", "draft", "best"};
    Quality quality = QUALITY_NORMAL;
    while (name && quality < QUALITIES && strcmp(name, NAMES[quality]) != 0)
        quality++;
    return quality;
}

void lighting_look_from(Lighting *lighting, const World *world) {
    LightingEnvironment *environment = &lighting->environment;
    environment->at = lighting->stands_at;
    if (world && has_scale(lighting)) {
        const Frame turn = frame_turned(lighting->rotate);
        const Vec3 offset = to_local(&turn, world->centre + vector_of(world->scene->origin));
        for (int axis = X; axis <= Z; axis++)
            environment->at.at[axis] += lighting->scale * offset[axis];
    }
    if (environment->set)
        environment->stamp = grade_stamp(
            &environment->grade, XXH3_64bits_withSeed(&environment->at, sizeof environment->at,
                                                      environment->set->projection.stamp));
}

bool list_distant_lamps(Context *ctx, const Lighting *lighting, DistantLamps *lamps) {
    for (size_t i = 0; i < lighting->lamp_count; i++)
        if (!LIST_PUSH(ctx, lamps, lighting_lamp(lighting, i)))
            return false;
    if (!lighting->weights)
        return true;
    SCOPED(dome_release) Dome *dome = dome_geodesic(ctx, lighting->lights);
    for (size_t k = 0; dome && k < dome->lights; k++) {
        const Rgb irradiance = load3(lighting->weights + 3 * k) * (float)dome->solid_angles[k];
        if (!LIST_PUSH(ctx, lamps, (DistantLamp){dome_direction(dome, k), irradiance}))
            return false;
    }
    if (!dome)
        locate_failure(ctx, "%s", lighting->weights_name);
    return dome != NULL;
}
