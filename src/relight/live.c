/* A picture from a stage that has a fine dome:
 *
 *     picture = F w(untraced) + B w(all) + each spot's direct light, traced now
 *
 * F is the fine dome's direct light, and B the bounced light. Under a sky with no spot, that is a
 * pure product. Glossy pixels are not in F, and trace all their direct light. */
#include "relight/relighter.h"

#include "lighting/sources/fine_light.h"

enum { TILES_PER_STEP = 16 };

/* One pass of the light that is not traced. Declare it SCOPED(stored_free). */
typedef struct {
    const StageTransport *T;
    Pass pass;
    Kernels kernels;
    Rgb irradiance[FINE_LIGHTS];
    StageTransport forms[2];
    StageProduct products[2]; /* Of T under the lighting's own weights, and of B. */
    float least;
    Image *picture;
} Stored;

static void stored_free(Stored *stored) {
    stage_product_free(&stored->products[0]);
    stage_product_free(&stored->products[1]);
}

static bool fill_stored_tiles(Context *ctx, void *job, size_t step) {
    const Stored *stored = job;
    const size_t end = min_size((step + 1) * TILES_PER_STEP, stored->T->stored_count);
    for (size_t k = step * TILES_PER_STEP; k < end; k++) {
        _Alignas(CACHE_LINE) Plane sum, more;
        FineTile tile;
        if (!fine_tile(ctx, stored->T, stored->pass, k, &tile))
            return false;
        fine_product(&stored->kernels, &tile, stored->irradiance, sum);
        for (const StageProduct *product = stored->products; product < stored->products + 2;
             product++) {
            if (!product->weights)
                continue;
            if (!stage_product_tile(ctx, product, k, more))
                return false;
            add_scaled(sum, 1, more, TILE_VALUES);
        }
        stage_put_tile(&stored->kernels, stored->T, k, sum, stored->least, stored->picture);
    }
    stored->kernels.end_streams();
    return true;
}

static bool has_negative_light(const Lighting *lighting) {
    bool found = false;
    for (size_t k = 0; lighting->weights && k < 3 * (size_t)lighting->lights; k++)
        found |= lighting->weights[k] < 0;
    for (size_t k = 0; k < lighting->lamp_count; k++)
        found |= largest(-lighting_lamp(lighting, k).irradiance) > 0;
    return found;
}

static bool fill_stored(Context *ctx, LightStage stage, const Lighting *lighting,
                        const FineLight *light, Pass pass, Image *picture) {
    const StageTransport *T = stage.T;
    SCOPED(stored_free)
    Stored stored = {T, pass, best_kernels(), .least = has_negative_light(lighting) ? -INFINITY : 0,
                     .picture = picture};
    SCOPED_MEMORY float *weights = allocate(ctx, stage.dome->lights, sizeof(float[3]));
    if (!weights)
        return false;
    memcpy(stored.irradiance, light->all, sizeof stored.irradiance);
    dome_coarsen(light->dome, FINE_LIGHTS, stage.dome->lights, stored.irradiance);
    add_as_weights(stage.dome, stored.irradiance, weights);
    memcpy(stored.irradiance, light->untraced, sizeof stored.irradiance);
    dome_coarsen(light->dome, FINE_LIGHTS, BASE_LIGHTS, stored.irradiance);
    return check_finite_weights(ctx, weights, stage.dome->lights) && fine_verify(ctx, T, pass) &&
           (!lighting->weights ||
            (stage_pass(ctx, T, pass, false, &stored.forms[0]) &&
             stage_product_new(ctx, &stored.forms[0], lighting->weights, &stored.products[0]))) &&
           stage_pass(ctx, T, pass, true, &stored.forms[1]) &&
           stage_product_new(ctx, &stored.forms[1], weights, &stored.products[1]) &&
           parallel_for(ctx, NO_PROGRESS, divide_up(T->stored_count, TILES_PER_STEP),
                        fill_stored_tiles, &stored);
}

static bool shade_spots(Context *ctx, const TileTracing *tracing, size_t k, const FirstHits *hits,
                        TileLight *light) {
    const FineLight *fine = tracing->state;
    const Window window = tile_window(tracing->job.camera.size, tracing->T->tile_ids[k]);
    for (size_t n = 0; n < fine->spots.count; n++)
        if (!FOR_ISA(tracing->job.world->isa, add_spot_light)(ctx, &tracing->job, window, hits,
                                                              &fine->spots.items[n], light))
            return false;
    return true;
}

/* Only a frame that has spots needs the scene. */
static bool add_spots(Context *ctx, Relighter *relighter, FineLight *light,
                      const FrameOptions *options, Image *group) {
    if (light->spots.count == 0)
        return true;
    TileTracing tracing;
    if (!plan_tracing(ctx, relighter, options, 1 << PIXEL_PLAIN | 1 << PIXEL_UNIFORM,
                      has_glossy_pixels(relighter->stage.T) ? 0.5 : 1, &tracing))
        return false;
    tracing.job.exits = EXITS_IN_CELLS, tracing.shade = shade_spots, tracing.state = light,
    tracing.group = group;
    uint32_t *paths = tracing.job.paths;
    if (tracing.job.world->bsdf_flags & BSDF_SEE_THROUGH && !options->draft)
        paths[PIXEL_PLAIN] = paths[PIXEL_GLOSSY]; /* Cut-outs such as hair are finer than pixels. */
    return fine_light_add_tables(ctx, paths[PIXEL_PLAIN], light) &&
           trace_tiles(ctx, &tracing, options->progress);
}

static bool find_light(Context *ctx, Relighter *relighter, const Lighting *lighting, bool draft,
                       FineLight *light) {
    const StageSetup *setup = &relighter->stage.T->setup;
    if (!fine_dome_of(ctx, relighter))
        return false;
    light->dome = relighter->fine,
    light->sky = has_environment_light(lighting) ? &relighter->sky : NULL;
    light->to_camera = -setup->camera.axes.n, light->is_draft = draft,
    light->paths = paths_of_frames(setup, draft, PIXEL_PLAIN);
    return (!light->sky ||
            fine_sky_update(ctx, &lighting->environment, &relighter->localized, &relighter->sky)) &&
           fine_light_share_out(ctx, lighting, light);
}

static void find_open_ground(const FineLight *light, const Lighting *lighting, OpenGround *open) {
    if (lighting->weights)
        memcpy(open->weights, lighting->weights, lighting->lights * sizeof(float[3]));
    for (size_t i = 0; i < FINE_LIGHTS; i++)
        open->irradiance += light->untraced[i] * max_f(dome_direction(light->dome, i)[Y], 0);
    for (const Spot *spot = light->spots.items;
         light->spots.count > 0 && spot < light->spots.items + light->spots.count; spot++)
        for (size_t k = 0; k < spot->mean_count; k++)
            open->irradiance +=
                spot->irradiance * (max_f(spot->means[k][Y], 0) / (float)spot->mean_count);
}

/* The group's spots are traced once, for its own picture and for the frame's. */
static bool add_group(Context *ctx, Relighter *relighter, const LightGroup *group, float white,
                      const FrameOptions *options) {
    SCOPED(fine_light_free) FineLight light = {.white = white};
    const FrameOptions alone = {options->draft, .keep_hits = options->keep_hits,
                                .progress = options->progress, .passes = {group->picture}};
    return find_light(ctx, relighter, &group->lighting, options->draft, &light) &&
           fill_stored(ctx, relighter->stage, &group->lighting, &light, PASS_ALL, group->picture) &&
           add_spots(ctx, relighter, &light, options, group->picture) &&
           (!has_glossy_pixels(relighter->stage.T) ||
            add_glossy_light(ctx, relighter, &group->lighting, &alone));
}

bool relight_live(Context *ctx, Relighter *relighter, const Lighting *lighting,
                  const FrameOptions *options) {
    SCOPED(fine_light_free) FineLight light = {0};
    if (!find_light(ctx, relighter, lighting, options->draft, &light))
        return false;
    if (options->open)
        find_open_ground(&light, lighting, options->open);
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        if (options->passes[pass] &&
            !fill_stored(ctx, relighter->stage, lighting, &light, pass, options->passes[pass]))
            return false;

    FrameOptions step = *options;
    const double steps = (double)options->group_count + 2;
    for (size_t k = 0; k < options->group_count; k++) {
        step.progress =
            progress_part(options->progress, (double)k / steps, (double)(k + 1) / steps);
        if (!add_group(ctx, relighter, &options->groups[k], light.white, &step))
            return false;
    }
    step.progress = progress_part(options->progress, 1 - 2 / steps, 1 - 1 / steps);
    if (options->group_count == 0 && !add_spots(ctx, relighter, &light, &step, NULL))
        return false;
    step.progress = progress_part(options->progress, 1 - 1 / steps, 1);
    return has_glossy_pixels(relighter->stage.T)
               ? add_glossy_light(ctx, relighter, lighting, &step)
               : report_progress(ctx, step.progress.task, step.progress.to);
}
