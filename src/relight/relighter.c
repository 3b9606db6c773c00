#include "relight/relighter.h"

static bool check_space(Context *ctx, LightStage stage, const Lighting *lighting) {
    return check_lighting_space(ctx, environment_primaries(&lighting->environment),
                                stage.file->path, stage_primaries(stage));
}

bool find_weights(Context *ctx, LightStage stage, const Lighting *lighting, float *weights,
                  Coverage *coverage) {
    return check_space(ctx, stage, lighting) &&
           lighting_weights(ctx, lighting, stage.dome, weights, coverage) &&
           check_finite_weights(ctx, weights, stage.dome->lights);
}

static bool has_sources(const Lighting *lighting) {
    return !lighting->dome_only && (lighting->lamp_count > 0 || has_environment_light(lighting));
}

bool is_sharp(LightStage stage, const Lighting *lighting) {
    return stage.world && has_sources(lighting);
}

static bool is_predicted(LightStage stage, const Lighting *lighting) {
    return can_predict(stage) && has_sources(lighting);
}

bool is_plain_product(LightStage stage, const Lighting *lighting) {
    return !is_sharp(stage, lighting) && !is_predicted(stage, lighting) &&
           !has_pass(&stage.T->setup, PASS_GROUND);
}

void relighter_free(Relighter *relighter) {
    image_free(relighter->localized.panorama);
    image_free(relighter->fitted_plate);
    suns_free(&relighter->suns);
    predictor_free(&relighter->predictor);
    for (size_t use = 0; use < SOURCE_USES; use++)
        sources_free(&relighter->sources[use]);
    for (size_t use = 0; use < COUNT_OF(relighter->hits); use++)
        hit_cache_free(&relighter->hits[use]);
}

void relighter_start_frame(Context *ctx, Relighter *relighter, const Lighting *lighting) {
    const LightStage stage = relighter->stage;
    if (relighter->identity != lighting->identity)
        relighter->identity = lighting->identity, relighter->track.count = 0,
        relighter->warned_of_scale = false;
    if (lighting->scale == 0 || relighter->warned_of_scale || (stage.world && !lighting->dome_only))
        return;
    warn(ctx, "%s: the scale has no effect, since %s", stage.file->path,
         stage.world ? "the dome alone lights the subject" : "the file does not hold its scene");
    relighter->warned_of_scale = true;
}

bool fill_pass(Context *ctx, Relighter *relighter, const Lighting *lighting,
               const FrameOptions *options, Image *picture) {
    const LightStage stage = relighter->stage;
    if (is_sharp(stage, lighting))
        return check_space(ctx, stage, lighting) &&
               relight_sharply(ctx, relighter, lighting, options, picture);
    SCOPED_MEMORY float *own = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    float *weights = options->open ? options->open->weights : own;
    if (own && is_predicted(stage, lighting)) {
        Lighting rest = *lighting;
        rest.lamp_count = 0;
        return find_weights(ctx, stage, &rest, own, NULL) &&
               relight_by_prediction(ctx, relighter, lighting, options, own, picture);
    }
    StageTransport T;
    return own && stage_pass(ctx, stage.T, options->pass, false, &T) &&
           find_weights(ctx, stage, lighting, weights, NULL) &&
           stage_relight(ctx, &T, weights, &picture, 1, EMPTY_TILES_KEPT);
}
