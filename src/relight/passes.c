#include "relight/passes.h"

#include "relight/background.h"

/* The data passes are the same under every light. They are kept unless the picture is larger. */
enum { MOST_KEPT_PIXELS = 1 << 22 };

static bool add_lobes(Context *ctx, LightStage stage, FrameOptions *options, Layers *layers) {
    static const char *const NAMES[] = {[PASS_DIFFUSE] = "diffuse", "specular", "subsurface"};
    for (Pass pass = PASS_DIFFUSE;
         has_pass(&stage.T->setup, PASS_DIFFUSE) && pass <= PASS_SUBSURFACE; pass++)
        if (!(options->passes[pass] =
                  layers_add(ctx, layers, NAMES[pass], "RGB", stage_picture(ctx, stage, 4))))
            return false;
    return true;
}

static bool find_data(Context *ctx, Relighter *relighter) {
    const LightStage stage = relighter->stage;
    if (relighter->data[0] && relighter->data_identity == stage.identity)
        return true;
    relighter->data_identity = 0;
    for (DataPass pass = 0; pass < DATA_PASSES; pass++) {
        image_free(relighter->data[pass]);
        if (!(relighter->data[pass] = stage_picture(ctx, stage, 3)))
            return false;
        relighter->data[pass]->is_data = pass != DATA_ALBEDO;
    }
    const World *world = light_stage_world(ctx, &stage);
    Pinhole camera;
    if (!world || !lens_pinhole(ctx, &world->scene->camera, stage.T->setup.camera.size, &camera) ||
        !trace_data_passes(ctx, world, &camera, relighter->data))
        return false;
    relighter->data_identity = stage.identity;
    return true;
}

static bool add_data(Context *ctx, Relighter *relighter, bool keep, Layers *layers) {
    static const char *const NAMES[DATA_PASSES][2] = {
        {"albedo", "RGB"}, {"normal", "XYZ"}, {"position", "XYZ"}, {"depth", "Z"}};
    const Size size = relighter->stage.T->setup.camera.size;
    bool ok = find_data(ctx, relighter);
    for (DataPass pass = 0; ok && pass < DATA_PASSES; pass++)
        ok = layers_add(ctx, layers, NAMES[pass][0], NAMES[pass][1],
                        keep && pixel_count(size) <= MOST_KEPT_PIXELS
                            ? image_resample(ctx, relighter->data[pass], size, false)
                            : TAKE(relighter->data[pass]));
    return ok;
}

/* What the picture has beside the subject. */
static bool add_background(Context *ctx, LightStage stage, const Image *subject, Layers *layers) {
    Image *rest = layers_add(ctx, layers, "background", "RGB", stage_picture(ctx, stage, 3));
    for (size_t i = 0; rest && i < pixel_count(rest->size); i++)
        image_add(rest, i, image_rgb(layers->picture, i) - image_rgb(subject, i));
    return rest != NULL;
}

/* Its layers are the lobes, and then the groups. */
static bool fill_with_passes(Context *ctx, Relighter *relighter, const Lighting *lighting,
                             FrameOptions options, Image *subject, Image **shadow, Layers *layers) {
    SCOPED(light_groups_free) LightGroups groups = {0};
    if (!add_lobes(ctx, relighter->stage, &options, layers))
        return false;
    const size_t lobes = layers->list.count;
    if (!add_light_groups(ctx, relighter, lighting, layers, &groups))
        return false;
    options.keep_hits = true, options.groups = groups.list.items,
    options.group_count = groups.list.count;
    return fill_subject(ctx, relighter, lighting, options, subject, shadow) &&
           share_out(ctx, layers->list.items, lobes, subject) &&
           share_out(ctx, layers->list.items + lobes, groups.list.count, subject);
}

bool relight_layers(Context *ctx, Relighter *relighter, const Lighting *lighting,
                    const lumat_layers_opts *opts, FrameOptions options, Layers *layers) {
    const LightStage stage = relighter->stage;
    SCOPED_IMAGE Image *subject = stage_picture(ctx, stage, 4);
    SCOPED_IMAGE Image *shadow = NULL;
    relighter_start_frame(ctx, relighter, lighting);
    if (!subject ||
        !(opts->passes
              ? fill_with_passes(ctx, relighter, lighting, options, subject, &shadow, layers)
              : fill_subject(ctx, relighter, lighting, options, subject, &shadow)) ||
        (has_background(lighting) &&
         !(layers->picture =
               composite(ctx, relighter, lighting, opts->plate_size, subject, shadow))) ||
        (shadow && !layers_add(ctx, layers, "shadow", "RGB", TAKE(shadow))) ||
        (opts->passes && has_background(lighting) &&
         !add_background(ctx, stage, subject, layers)) ||
        (opts->passes && stage.world && !add_data(ctx, relighter, options.keep_hits, layers)))
        return false;
    if (!layers->picture)
        layers->picture = TAKE(subject);
    return container_is_unchanged(ctx, stage.file);
}
