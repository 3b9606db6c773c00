#include "relight/sharp_tiles.h"

/* Subsurface light is filtered across tiles, so a tile is finished only after its neighbours have
 * been traced. This many are traced at a time, which bounds what waits. */
enum { BATCH_TILES = 4096 };

enum { REGION_SIDE = TILE_SIDE + 2 * DENOISE_RADIUS, REGION_PIXELS = REGION_SIDE * REGION_SIDE };

typedef struct {
    Guide guides[TILE_PIXELS];
    Rgb light[TILE_PIXELS];
    uint8_t kinds[TILE_PIXELS];
} Subsurface;

typedef struct {
    const SharpFrame *frame;
    Subsurface **subsurface; /* For each tile of the picture that has some, while it is needed. */
    size_t first;            /* The stored tile of step 0. */
} TileLighting;

static Size size_of(const TileLighting *job) { return job->frame->picture->size; }

static void job_free(TileLighting *job) {
    for (size_t tile = 0; job->subsurface && tile < tile_count(size_of(job)); tile++)
        free(job->subsurface[tile]);
    free(job->subsurface);
}

static bool is_wanted(const SharpFrame *frame, size_t k, Window window, size_t x, size_t y) {
    const size_t i = y * TILE_SIDE + x;
    return frame->wanted_columns[window.x + x] && frame->wanted_rows[window.y + y] &&
           (frame->tracing.unshadowed ||
            pass_is_needed(frame->tracing.pass, half_to_float(frame->T->alpha[k * TILE_PIXELS + i]),
                           ground_alpha(frame->T, k, i)));
}

static FirstHits *trace_tile(Context *ctx, const SharpFrame *frame, size_t k, Window window) {
    SCOPED(first_hits_release) FirstHits *hits = allocate(ctx, 1, sizeof(FirstHits));
    for (size_t y = 0; hits && y < window.height; y++)
        for (size_t x = 0; x < window.width; x++)
            if (!is_wanted(frame, k, window, x, y))
                hits->kinds[y * TILE_SIDE + x] = PIXEL_SKIPPED;
    return hits && FOR_ISA(frame->tracing.world->isa, trace_first_hits)(ctx, &frame->tracing,
                                                                        window, hits)
               ? TAKE(hits)
               : NULL;
}

static bool add_stored_light(Context *ctx, const SharpFrame *frame, size_t k, const FirstHits *hits,
                             float sum[TILE_VALUES]) {
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        if (hits->glossy_count == (kind == PIXEL_GLOSSY ? 0 : TILE_PIXELS))
            continue;
        _Alignas(CACHE_LINE) float whole[TILE_VALUES], bounced[TILE_VALUES];
        if (!stage_product_tile(ctx, &frame->whole[kind], k, whole) ||
            !stage_product_tile(ctx, &frame->bounced[kind], k, bounced))
            return false;
        for (size_t i = 0; i < TILE_VALUES; i++)
            sum[i] += hits->kinds[i % TILE_PIXELS] == kind ? whole[i] + bounced[i] : 0;
    }
    return true;
}

/* The stage had more paths to find how much light comes back. */
static void recall_returned(const StageTransport *T, size_t k, Guide guides[TILE_PIXELS]) {
    const Half *returned = (const Half *)stage_tile_entry(T, k, ARRAY_RETURNED).data;
    for (size_t i = 0; i < TILE_VALUES; i++) {
        const float share = half_to_float(returned[i]);
        guides[i % TILE_PIXELS].returned[i / TILE_PIXELS] =
            share > 0 && share <= MOST_RETURNED ? share : 0;
    }
}

static bool hold_subsurface(Context *ctx, const StageTransport *T, size_t k, const FirstHits *hits,
                            const Rgb *light, Subsurface **held) {
    if (!(*held = allocate(ctx, 1, sizeof(Subsurface))))
        return false;
    memcpy((*held)->guides, hits->guides, sizeof(*held)->guides);
    memcpy((*held)->light, light, sizeof(*held)->light);
    memcpy((*held)->kinds, hits->kinds, sizeof(*held)->kinds);
    if (T->setup.has_subsurface)
        recall_returned(T, k, (*held)->guides);
    return true;
}

static bool light_tile(Context *ctx, void *own_job, size_t step) {
    const TileLighting *job = own_job;
    const SharpFrame *frame = job->frame;
    const size_t k = job->first + step, tile = frame->T->tile_ids[k];
    SCOPED(first_hits_release) FirstHits *traced = NULL;
    const FirstHits *hits = frame->cache->tiles[k];
    if (!hits && !(hits = traced = trace_tile(ctx, frame, k, tile_window(size_of(job), tile))))
        return false;

    Rgb light[LAYER_BOUNCED][TILE_PIXELS] = {0};
    FOR_ISA(frame->tracing.world->isa, add_direct_light)
    (&frame->tracing, hits, frame->light->direct, light);
    add_escaped_light(frame->light, hits, light[LAYER_DIRECT]);
    float sum[TILE_VALUES];
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum[i] = light[LAYER_DIRECT][i % TILE_PIXELS][i / TILE_PIXELS];
    if ((!frame->tracing.unshadowed && !add_stored_light(ctx, frame, k, hits, sum)) ||
        (hits->guides &&
         !hold_subsurface(ctx, frame->T, k, hits, light[LAYER_SUBSURFACE], &job->subsurface[tile])))
        return false;
    put_tile(sum, frame->T->alpha + k * TILE_PIXELS, -INFINITY, tile_target(frame->picture, tile));
    if (traced)
        hit_cache_offer(frame->cache, k, &traced);
    return true;
}

/* A tile and its apron. */
typedef struct {
    Guide guides[REGION_PIXELS];
    Rgb light[REGION_PIXELS];
} Region;

/* The two kinds of pixel trace different light, so each is filtered alone. */
static void gather_region(const TileLighting *job, Window window, PixelKind kind, Region *region) {
    const Size size = size_of(job);
    memset(region, 0, sizeof *region);
    for (size_t i = 0; i < REGION_PIXELS; i++) {
        const size_t x = window.x + i % REGION_SIDE - DENOISE_RADIUS,
                     y = window.y + i / REGION_SIDE - DENOISE_RADIUS;
        if (x >= size.width || y >= size.height)
            continue;
        const Subsurface *from =
            job->subsurface[y / TILE_SIDE * tiles_across(size) + x / TILE_SIDE];
        const size_t at = y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE;
        if (from && from->kinds[at] == kind)
            region->guides[i] = from->guides[at], region->light[i] = from->light[at];
    }
}

static bool filter_tile(Context *ctx, void *own_job, size_t step) {
    const TileLighting *job = own_job;
    const size_t tile = job->frame->T->tile_ids[job->first + step];
    const Subsurface *own = job->subsurface[tile];
    if (!own)
        return true;
    const Window window = tile_window(size_of(job), tile);
    SCOPED_MEMORY Region *region = allocate_lines(ctx, sizeof(Region));
    for (PixelKind kind = 0; region && kind < PIXEL_KINDS; kind++) {
        if (!memchr(own->kinds, (int)kind, TILE_PIXELS))
            continue;
        gather_region(job, window, kind, region);
        const GuideImage image = {
            region->guides, {REGION_SIDE, REGION_SIDE}, job->frame->tracing.paths[kind]};
        for (uint32_t y = 0; y < window.height; y++)
            for (uint32_t x = 0; x < window.width; x++)
                image_add(job->frame->picture,
                          (size_t)(window.y + y) * size_of(job).width + window.x + x,
                          denoise_pixel(&image, LAYER_SUBSURFACE, x + DENOISE_RADIUS,
                                        y + DENOISE_RADIUS, region->light));
    }
    return region != NULL;
}

bool fill_sharp_tiles(Context *ctx, const SharpFrame *frame, Progress progress) {
    const Size size = frame->picture->size;
    SCOPED(job_free)
    TileLighting job = {frame, allocate(ctx, tile_count(size), sizeof(Subsurface *))};
    const uint32_t *ids = frame->T->tile_ids;
    const size_t count = frame->T->stored_count, reach = tiles_across(size) + 1;
    for (size_t lit = 0, filtered = 0, freed = 0; job.subsurface && lit < count;) {
        job.first = lit;
        lit = min_size(lit + BATCH_TILES, count);
        if (!parallel_for(ctx,
                          progress_part(progress, (double)job.first / (double)count,
                                        (double)lit / (double)count),
                          lit - job.first, light_tile, &job))
            return false;
        job.first = filtered;
        while (filtered < lit && (lit == count || ids[filtered] + reach < ids[lit]))
            filtered++;
        if (!parallel_for(ctx, NO_PROGRESS, filtered - job.first, filter_tile, &job))
            return false;
        for (; filtered < count && ids[freed] + reach < ids[filtered]; freed++)
            release_memory(&job.subsurface[ids[freed]]);
    }
    return job.subsurface != NULL;
}
