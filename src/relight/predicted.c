/* A picture from a stage of photographs:
 *
 *     picture = T w(all other light) + each lamp and each sun, predicted alone */
#include "relight/relighter.h"

#include "transport/dome/dome.h"

/* A wide lamp is cut into parts of about this radius. */
static const float PART_RADIUS = 0.05f;
enum { MOST_PARTS = 32 };

static bool add_lamp(Context *ctx, const Predictor *predictor, const Dome *dome,
                     const DistantLamp *lamp, PredictedLamps *lamps) {
    if (lamp->radius < PART_RADIUS)
        return add_predicted_lamp(ctx, predictor, dome, lamp->direction, lamp->irradiance, lamps);
    const size_t parts = min_size(4 + (size_t)square(lamp->radius / PART_RADIUS), MOST_PARTS);
    for (size_t k = 0; k < parts; k++) {
        const VirtualLamp part = lamp_part(lamp, k, parts);
        if (!add_predicted_lamp(ctx, predictor, dome, part.direction, part.irradiance, lamps))
            return false;
    }
    return true;
}

/* Takes its light out of the weights. What falls outside the dome was never in them. */
static bool add_sun(Context *ctx, const Predictor *predictor, const Dome *dome,
                    const VirtualLamps *parts, float rotate, float *weights,
                    PredictedLamps *lamps) {
    SCOPED_MEMORY float *own = allocate(ctx, dome->lights, sizeof(float[3]));
    const Frame turn = frame_turned(rotate);
    if (!own || !add_dome_weights(ctx, parts, &turn, dome, own))
        return false;
    Rgb irradiance = BLACK;
    Vec3 flow = BLACK;
    for (size_t light = 0; light < dome->lights; light++) {
        const Rgb taken = min3(load3(own + 3 * light), positive_part(load3(weights + 3 * light)));
        const Rgb part = taken * (float)dome->solid_angles[light];
        store3(weights + 3 * light, load3(weights + 3 * light) - taken);
        irradiance += part, flow += sum3(part) * dome_direction(dome, light);
    }
    return !(sum3(irradiance) > 0) ||
           add_predicted_lamp(ctx, predictor, dome, normalize(flow / sum3(irradiance)), irradiance,
                              lamps);
}

static bool list_lamps(Context *ctx, Relighter *relighter, const Lighting *lighting,
                       bool has_warned, float *weights, PredictedLamps *lamps) {
    const Dome *dome = relighter->stage.dome;
    for (size_t i = 0; i < lighting->lamp_count; i++) {
        const DistantLamp lamp = lighting_lamp(lighting, i);
        if (!has_warned)
            warn_of_moving_to_rim(ctx, mixture_shift(lamp_mixture(dome, lamp.direction)));
        if (!add_lamp(ctx, &relighter->predictor, dome, &lamp, lamps))
            return false;
    }
    if (!has_environment_light(lighting))
        return true;
    bool ok = suns_update(ctx, &lighting->environment, &relighter->localized, &relighter->suns);
    for (size_t k = 0; ok && k < MOST_PANORAMA_LAMPS; k++)
        ok = add_sun(ctx, &relighter->predictor, dome, &relighter->suns.parts[k], lighting->rotate,
                     weights, lamps);
    return ok;
}

bool relight_by_prediction(Context *ctx, Relighter *relighter, const Lighting *lighting,
                           const FrameOptions *options, float *weights, Image *picture) {
    const LightStage stage = relighter->stage;
    const Photographed photographed = {stage.T, stage.dome};
    SCOPED(predicted_lamps_free) PredictedLamps lamps = {0};
    return stage_verify(ctx, stage.T, MAIN_PARTS) &&
           predictor_open(ctx, &photographed, stage.identity, &relighter->predictor) &&
           list_lamps(ctx, relighter, lighting, options->has_warned, weights, &lamps) &&
           stage_relight(ctx, stage.T, weights, &picture, 1, EMPTY_TILES_KEPT) &&
           (lamps.count == 0 ||
            predict_lamps(ctx, &photographed, &relighter->predictor, &lamps,
                          (PredictionOptions){options->step, options->keep_hits, options->progress},
                          picture));
}
