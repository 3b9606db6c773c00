/* A picture whose direct light is mostly traced:
 *
 *     picture = T w(dim) + B w(bright) + the bright layer's direct light, traced now
 *
 * B is T's bounced light. A glossy pixel traces all its direct light, and adds B w(dim + bright).
 */
#include "relight/relighter.h"

#include "lighting/sources/frame_light.h"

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

/* Soft lights cast no bands, so they can take more. */
static TracingQuality quality_of(const StageSetup *setup, const FirstHitsJob *job, bool draft) {
    const float dome = (float)setup->lights / 162 * (setup->provenance.soft_lights ? 4 : 1);
    const uint32_t paths = job->paths[PIXEL_PLAIN], glossy_paths = job->paths[PIXEL_GLOSSY];
    if (draft)
        return (TracingQuality){{paths, glossy_paths}, 24,        2, setup->lights,
                                {100, max_f(dome, 4)}, {256, 128}};
    return (TracingQuality){
        {paths, glossy_paths},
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

/* A pixel of each kind takes T and the bounced light under weights of its own. */
typedef struct {
    StageTransport forms[2];
    StageProduct products[PIXEL_KINDS][2];
} StoredPass;

/* Declare it SCOPED(sharp_frame_free). */
typedef struct {
    FrameLight light;
    StoredPass stored[PASS_COUNT];
} SharpFrame;

static void sharp_frame_free(SharpFrame *frame) {
    frame_light_free(&frame->light);
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        for (size_t k = 0; k < 2 * (size_t)PIXEL_KINDS; k++)
            stage_product_free(&frame->stored[pass].products[k / 2][k % 2]);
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
static bool find_products(Context *ctx, const StageTransport *whole, Pass pass, const float *given,
                          SharpFrame *frame) {
    const FrameLight *light = &frame->light;
    StoredPass *stored = &frame->stored[pass];
    StageTransport *T = &stored->forms[0], *B = &stored->forms[1];
    return stage_pass(ctx, whole, pass, false, T) && stage_pass(ctx, whole, pass, true, B) &&
           product_of_sum(ctx, T, given, light->dim, &stored->products[PIXEL_PLAIN][0]) &&
           product_of_sum(ctx, B, NULL, light->bright, &stored->products[PIXEL_PLAIN][1]) &&
           product_of_sum(ctx, T, given, NULL, &stored->products[PIXEL_GLOSSY][0]) &&
           product_of_sum(ctx, B, light->dim, light->bright, &stored->products[PIXEL_GLOSSY][1]);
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

static bool add_stored(Context *ctx, const StoredPass *stored, size_t k, const FirstHits *hits,
                       Rgb light[TILE_PIXELS]) {
    for (size_t n = 0; n < 2 * (size_t)PIXEL_KINDS; n++) {
        const StageProduct *product = &stored->products[n / 2][n % 2];
        if (!product->weights || hits->glossy_count == (n / 2 == PIXEL_GLOSSY ? 0 : TILE_PIXELS))
            continue;
        _Alignas(CACHE_LINE) Plane sum;
        if (!stage_product_tile(ctx, product, k, sum))
            return false;
        for (size_t i = 0; i < TILE_PIXELS; i++)
            light[i] += hits->kinds[i] == n / 2 ? plane_rgb(sum, i) : BLACK;
    }
    return true;
}

static bool shade_tile(Context *ctx, const TileTracing *tracing, size_t k, const FirstHits *hits,
                       TileLight *light) {
    const SharpFrame *frame = tracing->state;
    const DirectLights *direct = frame->light.direct;
    FOR_ISA(tracing->job.world->isa, add_direct_light)
    (&tracing->job, hits, (const DirectLights *[]){&direct[PIXEL_PLAIN], &direct[PIXEL_GLOSSY]},
     light);
    if (hits->escapes.count > 0) {
        Rgb escaped[TILE_PIXELS] = {0};
        add_escaped_light(&frame->light, hits, escaped);
        for (size_t i = 0; i < TILE_PIXELS; i++) {
            light->direct[PASS_ALL][i] += escaped[i] * WHITE;
            if (tracing->passes[PASS_SPECULAR])
                light->direct[PASS_SPECULAR][i] += escaped[i] * WHITE;
        }
    }
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        if (!add_stored(ctx, &frame->stored[pass], k, hits, light->direct[pass]))
            return false;
    return true;
}

static bool start_frame(Context *ctx, Relighter *relighter, const Lighting *lighting, bool draft,
                        TileTracing *tracing, SharpFrame *frame) {
    tracing->shade = shade_tile, tracing->state = frame;
    frame->light.quality = quality_of(&tracing->T->setup, &tracing->job, draft);
    return find_light(ctx, relighter, lighting, draft, &frame->light);
}

bool relight_sharply(Context *ctx, Relighter *relighter, const Lighting *lighting,
                     const FrameOptions *options) {
    const StageTransport *T = relighter->stage.T;
    TileTracing tracing;
    SCOPED(sharp_frame_free) SharpFrame frame = {0};
    hit_cache_free(&relighter->spot_hits[options->draft]);
    if (!plan_tracing(ctx, relighter, options, 0, 1, &tracing) ||
        !start_frame(ctx, relighter, lighting, options->draft, &tracing, &frame))
        return false;
    tracing.job.narrowest = 2 / (float)T->setup.lights,
    tracing.job.unshadowed = options->unshadowed;
    if (options->open)
        find_open_ground(&frame.light, lighting->weights, T->setup.lights, options->open);
    for (Pass pass = PASS_ALL; !options->unshadowed && pass < PASS_COUNT; pass++)
        if (options->passes[pass] && !find_products(ctx, T, pass, lighting->weights, &frame))
            return false;
    return trace_tiles(ctx, &tracing, options->progress);
}

bool add_glossy_light(Context *ctx, Relighter *relighter, const Lighting *lighting,
                      const FrameOptions *options) {
    TileTracing tracing;
    SCOPED(sharp_frame_free) SharpFrame frame = {0};
    return plan_tracing(ctx, relighter, options, 1 << PIXEL_GLOSSY, 0.5, &tracing) &&
           start_frame(ctx, relighter, lighting, options->draft, &tracing, &frame) &&
           trace_tiles(ctx, &tracing, options->progress);
}
