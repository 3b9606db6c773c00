/* A picture with sharp shadows and highlights, from a stage that holds its scene:
 *
 *     picture = T w(dim) + B w(bright) + the bright layer's direct light, traced now
 *
 * B is T's bounced light. A glossy pixel traces all its direct light, and adds B w(dim + bright).
 */
#include "relight/relighter.h"

#include "base/jobs/journal.h"
#include "relight/sharp_tiles.h"

/* Kept hits take what the picture and its copies leave of this many bytes. */
static const double MEMORY = 800e6, BYTES_PER_PIXEL = 56;

/* The brightest sky that 162 point lights can draw without visible bands. A cleaner picture shows
 * bands sooner, so the limit falls as paths rise. */
static const DimLimits DOME_TAKES = {.energy = 0.65f, .radiance = 2};

/* Each of a pixel's paths shades its own share of the lamps that an even sky would have. */
enum {
    LEAST_PATHS = 16,
    LAMPS_PER_PATH = 25,
    LAMPS_PER_EXIT = 16,
    LEAST_LAMPS = 800,
    MOST_LAMPS = 1600
};

/* Subsurface light is filtered, and the stage has found most of its noise already. */
static uint32_t paths_of(const StageSetup *setup) {
    const uint32_t wanted = setup->provenance.spp / (setup->has_subsurface ? 4 : 1);
    uint32_t paths = LEAST_PATHS;
    while (paths < wanted && paths < MOST_FIRST_PATHS)
        paths *= 2;
    return paths;
}

/* Soft lights cast no bands, so they can take more. */
static TracingQuality quality_of(const StageSetup *setup, bool draft) {
    const float dome = (float)setup->lights / 162 * (setup->provenance.soft_lights ? 4 : 1);
    if (draft)
        return (TracingQuality){{4, 8}, 24, 2, setup->lights, {100, max_f(dome, 4)}, {256, 128}};
    const uint32_t paths = paths_of(setup);
    return (TracingQuality){
        {paths, (uint32_t)min_size(4 * (size_t)paths, MOST_FIRST_PATHS)},
        (uint32_t)clamp_i((int)paths * LAMPS_PER_PATH, LEAST_LAMPS, MOST_LAMPS),
        LAMPS_PER_EXIT,
        setup->lights,
        {DOME_TAKES.energy * dome * LEAST_PATHS / (float)paths, DOME_TAKES.radiance * dome},
        {1024, 512}};
}

static bool find_light(Context *ctx, Relighter *relighter, const Lighting *lighting, bool draft,
                       FrameLight *light) {
    const Dome *dome = relighter->stage.dome;
    const LightingEnvironment *environment = &lighting->environment;
    Sources *sources = &relighter->sources[environment->labels ? FOR_LIGHT_GROUPS : draft];
    if (has_environment_light(lighting)) {
        if (!sources_update(ctx, environment, &relighter->localized, &light->quality,
                            lighting->scale, sources))
            return false;
        light->sources = sources;
    }
    light->turn = frame_turned(lighting->rotate);
    for (size_t i = 0; i < lighting->lamp_count; i++)
        if (!LIST_PUSH(ctx, &light->lamps, lighting_lamp(lighting, i)))
            return false;
    return frame_light_share_out(ctx, dome, light) &&
           check_finite_weights(ctx, light->dim, dome->lights) &&
           check_finite_weights(ctx, light->bright, dome->lights);
}

static void sharp_frame_free(SharpFrame *frame) {
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        stage_product_free(&frame->whole[kind]);
        stage_product_free(&frame->bounced[kind]);
    }
}

/* Either term may be NULL. */
static bool product_of_sum(Context *ctx, const StageTransport *T, const float *a, const float *b,
                           StageProduct *product) {
    const size_t count = 3 * (size_t)T->setup.lights;
    SCOPED_MEMORY float *sum = allocate(ctx, count, sizeof(float));
    for (size_t i = 0; sum && i < count; i++)
        sum[i] = (a ? a[i] : 0) + (b ? b[i] : 0);
    return sum && stage_product_new(ctx, T, sum, product);
}

/* `given` is the lighting's own weights, which are always a plain product. */
static bool find_products(Context *ctx, const StageTransport *T, const StageTransport *B,
                          const float *given, SharpFrame *frame) {
    const FrameLight *light = frame->light;
    return product_of_sum(ctx, T, given, light->dim, &frame->whole[PIXEL_PLAIN]) &&
           product_of_sum(ctx, B, NULL, light->bright, &frame->bounced[PIXEL_PLAIN]) &&
           product_of_sum(ctx, T, given, NULL, &frame->whole[PIXEL_GLOSSY]) &&
           product_of_sum(ctx, B, light->dim, light->bright, &frame->bounced[PIXEL_GLOSSY]);
}

static void find_open_ground(const FrameLight *light, const float *given, size_t lights,
                             OpenGround *open) {
    for (size_t i = 0; i < 3 * lights; i++)
        open->weights[i] = light->dim[i] + (given ? given[i] : 0);
    const DirectLights *direct = &light->direct[PIXEL_PLAIN];
    const LightTable *const tables[] = {&direct->wide, &direct->fine};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        open->varies |= tables[t]->has_near;
        for (size_t i = 0; i < (size_t)tables[t]->rows * tables[t]->columns; i++)
            open->irradiance +=
                tables[t]->lamps[i].irradiance * max_f(tables[t]->lamps[i].direction[Y], 0);
    }
}

static bool *wanted_along(Context *ctx, size_t side, uint32_t step) {
    bool *wanted = allocate(ctx, side, sizeof(bool));
    for (size_t k = 0; wanted && k < divide_up(side, step); k++)
        wanted[kept_pixel(k, side, step)] = true;
    return wanted;
}

static bool plan_tracing(Context *ctx, const LightStage *stage, const TracingQuality *quality,
                         const FrameOptions *options, FirstHitsJob *job) {
    const StageSetup *setup = &stage->T->setup;
    const int32_t depth = setup->provenance.max_depth;
    *job = (FirstHitsJob){light_stage_world(ctx, stage),
                          .seed = setup->provenance.seed,
                          .max_depth = depth < 0 ? UNLIMITED_DEPTH : depth,
                          .paths = {quality->paths[PIXEL_PLAIN], quality->paths[PIXEL_GLOSSY]},
                          .narrowest = 2 / (float)setup->lights,
                          .bends = !setup->provenance.soft_lights,
                          .pass = options->pass,
                          .unshadowed = options->unshadowed};
    return job->world &&
           lens_pinhole(ctx, &job->world->scene->camera, setup->camera.size, &job->camera);
}

bool relight_sharply(Context *ctx, Relighter *relighter, const Lighting *lighting,
                     const FrameOptions *options, Image *picture) {
    const LightStage stage = relighter->stage;
    const StageTransport *T = stage.T;
    StageTransport whole, bounced;
    const bool is_whole = options->pass == PASS_ALL;
    SCOPED(hit_cache_free) HitCache unkept = {0};
    const uint32_t step = options->draft && options->step > 1 ? options->step : 1;
    SCOPED(frame_light_free) FrameLight light = {.quality = quality_of(&T->setup, options->draft)};
    SCOPED_MEMORY bool *columns = wanted_along(ctx, picture->size.width, step);
    SCOPED_MEMORY bool *rows = wanted_along(ctx, picture->size.height, step);
    SCOPED(sharp_frame_free)
    SharpFrame frame = {T,
                        .light = &light,
                        .cache = is_whole ? &relighter->hits[options->draft] : &unkept,
                        .wanted_columns = columns,
                        .wanted_rows = rows,
                        .picture = picture};
    const double room = MEMORY - BYTES_PER_PIXEL * (double)pixel_count(picture->size);
    const double budget = !options->keep_hits || !is_whole ? 0 : options->draft ? room / 4 : room;
    if (!columns || !rows || !stage_pass(ctx, T, options->pass, false, &whole) ||
        !stage_pass(ctx, T, options->pass, true, &bounced) ||
        !check_light_count(ctx, lighting, stage.dome) ||
        !plan_tracing(ctx, &stage, &light.quality, options, &frame.tracing) ||
        !hit_cache_open(ctx,
                        JOB_KEY(stage.identity, step, options->keep_hits, frame.tracing.world->isa),
                        T->stored_count, budget, frame.cache) ||
        !find_light(ctx, relighter, lighting, options->draft, &light))
        return false;
    if (options->open)
        find_open_ground(&light, lighting->weights, T->setup.lights, options->open);
    return (options->unshadowed ||
            find_products(ctx, &whole, &bounced, lighting->weights, &frame)) &&
           fill_sharp_tiles(ctx, &frame, options->progress);
}
