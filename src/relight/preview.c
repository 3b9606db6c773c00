/* A picture for an interactive program: in reused memory, and perhaps thinned. */
#include "relight/passes.h"

#include "relight/background.h"
#include "relight/subject.h"

/* Makes `*image` RGBA of this size, unless it is already. */
static bool reuse_image(Context *ctx, Size size, Image **image) {
    if (!*image || !same_size((*image)->size, size)) {
        image_free(*image);
        *image = image_new(ctx, size, 4);
    }
    return *image != NULL;
}

static void thin_out(const Image *full, uint32_t step, Image *thinned) {
    const Size from = full->size, to = thinned->size;
    for (size_t y = 0; y < to.height; y++) {
        const size_t row = kept_pixel(y, from.height, step);
        for (size_t x = 0; x < to.width; x++) {
            const size_t column = kept_pixel(x, from.width, step);
            memcpy(image_pixel(thinned, y * to.width + x),
                   image_pixel(full, row * from.width + column), thinned->channels * sizeof(float));
        }
    }
}

/* As a stage with no tiles would. */
static bool clear_picture(Context *ctx, const StageTransport *T, Image *picture) {
    return stage_relight(ctx, &(StageTransport){T->setup}, NULL, &picture, 1, EMPTY_TILES_CLEARED);
}

const Image *relight_preview(Context *ctx, Relighter *relighter, const Lighting *lighting,
                             const lumat_preview_opts *opts, Image *previews[2]) {
    const LightStage stage = relighter->stage;
    const Pinhole *camera = &stage.T->setup.camera;
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    const bool needs_weights = opts->weights || is_plain_product(stage, lighting);
    if (!weights || (needs_weights && !find_weights(ctx, stage, lighting, weights, NULL)) ||
        !reuse_image(ctx, camera->size, &previews[0]))
        return NULL;
    const FrameOptions options = {
        opts->draft, opts->step, true, {"Relighting", 0, 1}, .has_warned = needs_weights};
    SCOPED_IMAGE Image *shadow = NULL;
    relighter_start_frame(ctx, relighter, lighting);
    if (!is_plain_product(stage, lighting)
            ? !(clear_picture(ctx, stage.T, previews[0]) &&
                fill_subject(ctx, relighter, lighting, options, previews[0], &shadow))
            : !stage_relight(ctx, stage.T, weights, &previews[0], 1, EMPTY_TILES_CLEARED))
        return NULL;

    Image *picture = previews[0];
    if (opts->step > 1) {
        const Size size = thinned_size(camera->size, opts->step);
        if (!reuse_image(ctx, size, &previews[1]))
            return NULL;
        picture = previews[1];
        thin_out(previews[0], opts->step, picture);
        SCOPED_IMAGE Image *full = TAKE(shadow);
        if (full && !(shadow = image_new(ctx, size, 3)))
            return NULL;
        if (full)
            thin_out(full, opts->step, shadow);
    }
    if (has_background(lighting) &&
        !fill_background(ctx, relighter, lighting, opts->background, picture, shadow, picture))
        return NULL;
    if (opts->weights)
        memcpy(opts->weights, weights, stage.dome->lights * sizeof(float[3]));
    return container_is_unchanged(ctx, stage.file) ? image_tagged(picture, stage_primaries(stage))
                                                   : NULL;
}
