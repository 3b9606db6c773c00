#include "relight/relighter.h"

#include "base/jobs/journal.h"

/* Kept hits take what the picture and its copies leave of this many bytes. */
static const double MEMORY = 800e6, BYTES_PER_PIXEL = 56;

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

bool place_subject(Context *ctx, LightStage stage, Lighting *lighting) {
    if (!has_scale(lighting) || !is_sharp(stage, lighting))
        return true;
    const World *world = light_stage_world(ctx, &stage);
    lighting_look_from(lighting, world);
    return world != NULL;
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
        hit_cache_free(&relighter->hits[use]), hit_cache_free(&relighter->spot_hits[use]);
    for (DataPass pass = 0; pass < DATA_PASSES; pass++)
        image_free(relighter->data[pass]);
    fine_sky_free(&relighter->sky);
    dome_free(relighter->fine);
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

bool plan_tracing(Context *ctx, Relighter *relighter, const FrameOptions *options, unsigned kinds,
                  double share, TileTracing *tracing) {
    const LightStage stage = relighter->stage;
    const StageSetup *setup = &stage.T->setup;
    const World *world = light_stage_world(ctx, &stage);
    Pinhole camera;
    if (!world || !lens_pinhole(ctx, &world->scene->camera, setup->camera.size, &camera))
        return false;
    HitCache *caches = kinds >> PIXEL_UNIFORM & 1 ? relighter->spot_hits : relighter->hits;
    *tracing = (TileTracing){stage.T, first_hits_job(world, &camera, setup, options->draft),
                             &caches[options->draft],
                             options->draft && options->step > 1 ? options->step : 1, kinds};
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        if ((tracing->passes[pass] = options->passes[pass]) && pass != PASS_ALL)
            tracing->job.passes |= 1u << pass;
    const double room = share * (MEMORY - BYTES_PER_PIXEL * (double)pixel_count(camera.size));
    return hit_cache_open(
        ctx, JOB_KEY(stage.identity, kinds, tracing->step, options->keep_hits, world->isa),
        stage.T->stored_count,
        !options->keep_hits ? 0
        : options->draft    ? room / 4
                            : room,
        tracing->cache);
}

/* Near lamps light each pixel from its own place, which no dome can do. */
static bool is_live(LightStage stage, const Lighting *lighting, bool draft) {
    const bool has_near = has_scale(lighting) && !lighting->environment_off;
    return stage.T->setup.has_fine && !has_near && (draft || lighting->quality != QUALITY_BEST);
}

static bool fill_unsharp(Context *ctx, Relighter *relighter, const Lighting *lighting,
                         const FrameOptions *options) {
    const LightStage stage = relighter->stage;
    SCOPED_MEMORY float *own = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    float *weights = options->open ? options->open->weights : own;
    if (own && is_predicted(stage, lighting)) {
        Lighting rest = *lighting;
        rest.lamp_count = 0;
        return find_weights(ctx, stage, &rest, own, NULL) &&
               relight_by_prediction(ctx, relighter, lighting, options, own,
                                     options->passes[PASS_ALL]);
    }
    bool ok = own && find_weights(ctx, stage, lighting, weights, NULL);
    for (Pass pass = PASS_ALL; ok && pass < PASS_COUNT; pass++) {
        StageTransport T;
        ok = !options->passes[pass] ||
             (stage_pass(ctx, stage.T, pass, false, &T) &&
              stage_relight(ctx, &T, weights, &options->passes[pass], 1, EMPTY_TILES_KEPT));
    }
    return ok;
}

bool fill_frame(Context *ctx, Relighter *relighter, const Lighting *lighting, FrameOptions options,
                Image *picture) {
    const LightStage stage = relighter->stage;
    const bool sharp = is_sharp(stage, lighting);
    options.draft |= lighting->quality == QUALITY_DRAFT;
    options.passes[options.unshadowed ? PASS_GROUND : PASS_ALL] = picture;
    if (sharp &&
        !(check_space(ctx, stage, lighting) && check_light_count(ctx, lighting, stage.dome)))
        return false;
    if (sharp && is_live(stage, lighting, options.draft))
        return relight_live(ctx, relighter, lighting, &options);

    const Progress whole = options.progress;
    const double part = 1 / (double)(1 + options.group_count);
    options.progress = progress_part(whole, 0, part);
    bool ok = (sharp ? relight_sharply : fill_unsharp)(ctx, relighter, lighting, &options);
    for (size_t k = 0; ok && k < options.group_count; k++)
        ok = fill_frame(ctx, relighter, &options.groups[k].lighting,
                        (FrameOptions){.keep_hits = options.keep_hits,
                                       .progress = progress_part(whole, (double)(k + 1) * part,
                                                                 (double)(k + 2) * part)},
                        options.groups[k].picture);
    return ok;
}
