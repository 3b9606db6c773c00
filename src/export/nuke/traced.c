#include "export/nuke/traced.h"

#include "image/formats/codec.h"
#include "relight/subject.h"

bool has_traced_light(LightStage stage, const Lighting *lighting) {
    return ((stage.world || can_predict(stage)) && !lighting->dome_only) ||
           has_pass(&stage.T->setup, PASS_GROUND);
}

bool export_traced(Context *ctx, LightStage stage, Lighting *lighting, bool half,
                   const char *path) {
    const SharpOptions options = {.keep_hits = true, .progress = {"Relighting", 0, 1}};
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    SCOPED_IMAGE Image *traced = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *plain = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *shadow = NULL;
    if (!weights || !traced || !plain || !find_weights(ctx, stage, lighting, weights, NULL) ||
        !stage_relight(ctx, stage.T, weights, &plain, 1, EMPTY_TILES_KEPT) ||
        !fill_subject(ctx, stage, lighting, options, traced, &shadow))
        return false;
    for (size_t i = 0; i < 4 * pixel_count(traced->size); i++)
        traced->pixels[i] -= plain->pixels[i];
    return container_is_unchanged(ctx, stage.file) &&
           image_write(ctx, traced, path,
                       (Encoding){.half = half,
                                  .note = &(LightNote){.calibrated = true},
                                  .layers = &(lumat_layer){"shadow", shadow, "RGB"},
                                  .layer_count = shadow != NULL});
}
