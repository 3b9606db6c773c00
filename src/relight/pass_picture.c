#include "relight/pass_picture.h"

#include "relight/sharp.h"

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
    return !lighting->dome_only && (lighting->lamps.count > 0 || has_environment_light(lighting));
}

bool is_sharp(LightStage stage, const Lighting *lighting) {
    return stage.world && has_sources(lighting);
}

bool is_predicted(LightStage stage, const Lighting *lighting) {
    return can_predict(stage) && has_sources(lighting);
}

bool is_plain_product(LightStage stage, const Lighting *lighting) {
    return !is_sharp(stage, lighting) && !is_predicted(stage, lighting) &&
           !has_pass(&stage.T->setup, PASS_GROUND);
}

void warn_of_idle_scale(Context *ctx, LightStage stage, Lighting *lighting) {
    if (lighting->scale == 0 || lighting->warned_of_scale || (stage.world && !lighting->dome_only))
        return;
    warn(ctx, "%s: the scale has no effect, since %s", stage.file->path,
         stage.world ? "the dome alone lights the subject" : "the file does not hold its scene");
    lighting->warned_of_scale = true;
}

bool fill_pass(Context *ctx, LightStage stage, Lighting *lighting, const SharpOptions *options,
               Image *picture) {
    warn_of_idle_scale(ctx, stage, lighting);
    if (is_sharp(stage, lighting))
        return check_space(ctx, stage, lighting) &&
               relight_sharply(ctx, &stage, lighting, options, picture);
    SCOPED_MEMORY float *own = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    float *weights = options->open ? options->open->weights : own;
    if (own && is_predicted(stage, lighting)) {
        Lighting rest = *lighting;
        rest.lamps.count = 0;
        return find_weights(ctx, stage, &rest, own, NULL) &&
               relight_by_prediction(ctx, stage, lighting, options, own, picture);
    }
    StageTransport T;
    return own && stage_pass(ctx, stage.T, options->pass, false, &T) &&
           find_weights(ctx, stage, lighting, weights, NULL) &&
           stage_relight(ctx, &T, weights, &picture, 1, EMPTY_TILES_KEPT);
}
