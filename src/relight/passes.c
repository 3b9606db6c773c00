#include "relight/passes.h"

#include "relight/background.h"
#include "trace/stage/stage.h"

static bool add_lobes(Context *ctx, Relighter *relighter, const Lighting *lighting,
                      const Image *subject, Progress progress, Layers *layers) {
    const LightStage stage = relighter->stage;
    static const char *const NAMES[] = {[PASS_DIFFUSE] = "diffuse", "specular", "subsurface"};
    const size_t first = layers->list.count;
    const World *world = is_sharp(stage, lighting) ? light_stage_world(ctx, &stage) : NULL;
    for (Pass pass = PASS_DIFFUSE; pass <= PASS_SUBSURFACE; pass++) {
        const FrameOptions options = {
            .progress = progress_part(progress, (pass - 1) / 3.0, pass / 3.0), .pass = pass};
        Image *picture = layers_add(ctx, layers, NAMES[pass], "RGB", stage_picture(ctx, stage, 4));
        if (!picture || ((!world || world_has_pass(world, pass)) &&
                         !fill_pass(ctx, relighter, lighting, &options, picture)))
            return false;
    }
    layers_share_out(layers, first, subject);
    return true;
}

static bool add_data(Context *ctx, LightStage stage, Layers *layers) {
    static const char *const NAMES[DATA_PASSES][2] = {
        {"albedo", "RGB"}, {"normal", "XYZ"}, {"position", "XYZ"}, {"depth", "Z"}};
    Image *images[DATA_PASSES];
    for (DataPass pass = 0; pass < DATA_PASSES; pass++) {
        if (!(images[pass] = layers_add(ctx, layers, NAMES[pass][0], NAMES[pass][1],
                                        stage_picture(ctx, stage, 3))))
            return false;
        images[pass]->is_data = pass != DATA_ALBEDO;
    }
    const World *world = light_stage_world(ctx, &stage);
    Pinhole camera;
    return world && lens_pinhole(ctx, &world->scene->camera, images[0]->size, &camera) &&
           trace_data_passes(ctx, world, &camera, images);
}

/* What the picture has beside the subject. */
static bool add_background(Context *ctx, LightStage stage, const Image *subject, Layers *layers) {
    Image *rest = layers_add(ctx, layers, "background", "RGB", stage_picture(ctx, stage, 3));
    for (size_t i = 0; rest && i < pixel_count(rest->size); i++)
        image_add(rest, i, image_rgb(layers->picture, i) - image_rgb(subject, i));
    return rest != NULL;
}

static bool add_passes(Context *ctx, Relighter *relighter, const Lighting *lighting,
                       const Image *subject, Progress progress, Layers *layers) {
    const LightStage stage = relighter->stage;
    return (!has_pass(&stage.T->setup, PASS_DIFFUSE) ||
            add_lobes(ctx, relighter, lighting, subject, progress_part(progress, 0.2, 0.6),
                      layers)) &&
           add_light_groups(ctx, relighter, lighting, subject, progress_part(progress, 0.6, 1),
                            layers) &&
           (!has_background(lighting) || add_background(ctx, stage, subject, layers)) &&
           (!stage.world || add_data(ctx, stage, layers));
}

bool relight_layers(Context *ctx, Relighter *relighter, const Lighting *lighting,
                    const lumat_layers_opts *opts, FrameOptions options, Layers *layers) {
    const Progress progress = options.progress;
    options.progress = progress_part(progress, 0, opts->passes ? 0.2 : 1);
    options.keep_hits |= opts->passes;
    SCOPED_IMAGE Image *subject = stage_picture(ctx, relighter->stage, 4);
    SCOPED_IMAGE Image *shadow = NULL;
    relighter_start_frame(ctx, relighter, lighting);
    if (!subject || !fill_subject(ctx, relighter, lighting, options, subject, &shadow) ||
        (has_background(lighting) &&
         !(layers->picture =
               composite(ctx, relighter, lighting, opts->plate_size, subject, shadow))) ||
        (shadow && !layers_add(ctx, layers, "shadow", "RGB", TAKE(shadow))) ||
        (opts->passes && !add_passes(ctx, relighter, lighting, subject, progress, layers)))
        return false;
    if (!layers->picture)
        layers->picture = TAKE(subject);
    return container_is_unchanged(ctx, relighter->stage.file);
}
