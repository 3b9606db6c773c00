#include "lighting/lighting.h"

void lighting_free(Lighting *lighting) {
    environment_free(&lighting->environment);
    free(lighting->lamps.items);
    free(lighting->weights);
    suns_free(&lighting->suns);
    predictor_free(&lighting->predictor);
    image_free(lighting->fitted_plate);
    image_free(lighting->preview);
    image_free(lighting->thinned_preview);
    for (size_t i = 0; i < COUNT_OF(lighting->hits); i++) {
        sources_free(&lighting->sources[i]);
        hit_cache_free(&lighting->hits[i]);
    }
}

bool lighting_add_lamp(Context *ctx, Lighting *lighting, const double direction[3],
                       const lumat_lamp_opts *opts) {
    const double size = hypot(hypot(direction[X], direction[Y]), direction[Z]);
    if (!(size > 0 && size < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamp's direction is zero, or not finite");
    const Rgb irradiance = opts->irradiance ? load3(opts->irradiance) : WHITE;
    if (!isfinite(sum3(irradiance)))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamp's irradiance is not a finite number");
    if (!(opts->degrees >= 0 && opts->degrees <= 180))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the lamp is %g degrees wide, and can be from 0 to 180", opts->degrees);
    const Vec3 unit = {(float)(direction[X] / size), (float)(direction[Y] / size),
                       (float)(direction[Z] / size)};
    return LIST_PUSH(
        ctx, &lighting->lamps,
        (DistantLamp){unit, irradiance, opts->fixed, (float)radians(opts->degrees / 2)});
}

bool check_finite_weights(Context *ctx, const float *weights, uint32_t lights) {
    for (size_t i = 0; i < 3 * (size_t)lights; i++)
        if (!isfinite(weights[i]))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "the weight of light %zu is not a finite number",
                        i / 3);
    return true;
}

bool lighting_set_weights(Context *ctx, Lighting *lighting, const float *weights, uint32_t lights) {
    float *copy = NULL;
    if (weights) {
        if (!check_finite_weights(ctx, weights, lights) ||
            !(copy = allocate(ctx, lights, sizeof(float[3]))))
            return false;
        memcpy(copy, weights, lights * sizeof(float[3]));
    }
    free(lighting->weights);
    lighting->weights = copy;
    lighting->lights = lights;
    return true;
}

bool check_light_count(Context *ctx, const Lighting *lighting, const Dome *dome) {
    return !lighting->weights || lighting->lights == dome->lights ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "the dome has %u lights, but the lighting has weights for %u", dome->lights,
                lighting->lights);
}

bool lighting_weights(Context *ctx, const Lighting *lighting, const Dome *dome, float *weights,
                      Coverage *coverage) {
    static const LightingEnvironment DARK;
    if (!check_light_count(ctx, lighting, dome) ||
        !environment_weights(ctx, lighting->environment_off ? &DARK : &lighting->environment, dome,
                             lighting->rotate, weights, coverage))
        return false;
    for (size_t i = 0; i < lighting->lamps.count; i++) {
        const DistantLamp lamp = lamp_turned(&lighting->lamps.items[i], lighting->rotate);
        if (!add_lamp_weights(ctx, &lamp, dome, weights))
            return false;
    }
    for (size_t k = 0; lighting->weights && k < 3 * (size_t)dome->lights; k++)
        weights[k] += lighting->weights[k];
    return true;
}
