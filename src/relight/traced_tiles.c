#include "relight/traced_tiles.h"

/* Subsurface light is filtered across tiles, so a tile is finished only after its neighbours have
 * been traced. This many are traced at a time, which bounds what waits. */
enum { BATCH_TILES = 4096 };

typedef struct {
    Rgb light[TILE_PIXELS];
    bool is_lit;
    const SubsurfaceGuides *guides;
    SubsurfaceGuides *own; /* The same, unless the cache has them. */
} Subsurface;

typedef struct {
    const TileTracing *tracing;
    Size size;
    bool *columns, *rows;    /* That are wanted. */
    Subsurface **subsurface; /* For each tile of the picture that has some, while it is needed. */
    size_t first;            /* The stored tile of step 0. */
} Job;

static void subsurface_release(Subsurface **held) {
    if (*held)
        free((*held)->own);
    release_memory(held);
}

static void job_free(Job *job) {
    for (size_t tile = 0; job->subsurface && tile < tile_count(job->size); tile++)
        subsurface_release(&job->subsurface[tile]);
    free(job->subsurface);
    free(job->columns);
    free(job->rows);
}

static bool *wanted_along(Context *ctx, size_t side, uint32_t step) {
    bool *wanted = allocate(ctx, side + TILE_SIDE, sizeof(bool));
    for (size_t k = 0; wanted && k < divide_up(side, step); k++)
        wanted[kept_pixel(k, side, step)] = true;
    return wanted;
}

static bool has_wanted_kinds(const TileTracing *tracing, size_t k) {
    for (int kind = 0; kind < PIXEL_SKIPPED; kind++)
        if (tracing->kinds >> kind & 1 && memchr(pixel_kinds(tracing->T, k), kind, TILE_PIXELS))
            return true;
    return tracing->kinds == 0;
}

static FirstHits *trace_hits(Context *ctx, const Job *job, size_t k) {
    const TileTracing *tracing = job->tracing;
    const StageTransport *T = tracing->T;
    const KnownTile tile = {
        tile_window(job->size, T->tile_ids[k]),
        tracing->kinds ? (const Half *)stage_tile_entry(T, k, ARRAY_GAINS).data : NULL,
        T->setup.has_subsurface ? (const Half *)stage_tile_entry(T, k, ARRAY_RETURNED).data : NULL};
    const uint8_t *kinds = tracing->kinds ? pixel_kinds(T, k) : NULL;
    SCOPED(first_hits_release) FirstHits *hits = allocate(ctx, 1, sizeof(FirstHits));
    for (size_t i = 0; hits && i < TILE_PIXELS; i++) {
        const bool is_wanted =
            job->columns[tile.window.x + i % TILE_SIDE] &&
            job->rows[tile.window.y + i / TILE_SIDE] &&
            (!kinds || (kinds[i] < PIXEL_SKIPPED && tracing->kinds >> kinds[i] & 1));
        hits->kinds[i] = !is_wanted ? PIXEL_SKIPPED : kinds ? kinds[i] : PIXEL_PLAIN;
    }
    return hits && FOR_ISA(tracing->job.world->isa, trace_first_hits)(ctx, &tracing->job, &tile,
                                                                      hits)
               ? TAKE(hits)
               : NULL;
}

/* With `alpha`, the light replaces what the picture has. */
static void add_to_picture(Image *picture, size_t tile, const Rgb light[TILE_PIXELS],
                           const Half *alpha) {
    const TileTarget to = picture ? tile_target(picture, tile) : (TileTarget){0};
    for (size_t y = 0; y < to.height; y++)
        for (size_t x = 0, i = y * TILE_SIDE; x < to.width; x++, i++) {
            Rgb *pixel = (Rgb *)(to.pixels + y * to.stride) + x;
            *pixel = light[i] + (alpha ? (Rgb){0, 0, 0, half_to_float(alpha[i])} : *pixel);
        }
}

static bool hold_subsurface(Context *ctx, const FirstHits *hits, FirstHits *uncached,
                            const Rgb *light, Subsurface **held) {
    if (!(*held = allocate(ctx, 1, sizeof(Subsurface))))
        return false;
    memcpy((*held)->light, light, sizeof(*held)->light);
    (*held)->is_lit = largest_magnitude((const float *)light, 4 * (size_t)TILE_PIXELS) > 0;
    (*held)->guides = hits->guides, (*held)->own = uncached ? TAKE(uncached->guides) : NULL;
    return true;
}

static bool light_tile(Context *ctx, void *own_job, size_t step) {
    const Job *job = own_job;
    const TileTracing *tracing = job->tracing;
    const size_t k = job->first + step, tile = tracing->T->tile_ids[k];
    SCOPED(first_hits_release) FirstHits *traced = NULL;
    const FirstHits *hits = tracing->cache->tiles[k];
    if (!hits && !has_wanted_kinds(tracing, k))
        return true;
    if (!hits && !(hits = traced = trace_hits(ctx, job, k)))
        return false;

    TileLight light;
    memset(&light, 0,
           tracing->job.passes ? sizeof light : offsetof(TileLight, direct[PASS_ALL + 1]));
    if (!tracing->shade(ctx, tracing, k, hits, &light))
        return false;
    for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
        add_to_picture(tracing->passes[pass], tile, light.direct[pass],
                       tracing->kinds ? NULL : tracing->T->alpha + k * TILE_PIXELS);
    add_to_picture(tracing->group, tile, light.direct[PASS_ALL], NULL);
    if (traced)
        hit_cache_offer(tracing->cache, k, &traced);
    return !hits->guides ||
           hold_subsurface(ctx, hits, traced, light.subsurface, &job->subsurface[tile]);
}

/* False if none of the nine has any light. */
static bool find_neighbours(const Job *job, size_t tile, SubsurfaceTile around[9]) {
    const size_t across = tiles_across(job->size);
    bool is_lit = false;
    for (size_t k = 0; k < 9; k++) {
        const size_t x = tile % across + k % 3 - 1, y = tile / across + k / 3 - 1;
        const Subsurface *held = x < across && y < tile_count(job->size) / across
                                     ? job->subsurface[y * across + x]
                                     : NULL;
        around[k] = held ? (SubsurfaceTile){held->guides, held->light} : (SubsurfaceTile){0};
        is_lit |= held && held->is_lit;
    }
    return is_lit;
}

static bool filter_tile(Context *ctx, void *own_job, size_t step) {
    (void)ctx;
    const Job *job = own_job;
    const TileTracing *tracing = job->tracing;
    const size_t tile = tracing->T->tile_ids[job->first + step];
    SubsurfaceTile around[9];
    if (!job->subsurface[tile] || !find_neighbours(job, tile, around))
        return true;
    Rgb light[TILE_PIXELS], reflected[TILE_PIXELS];
    FOR_ISA(tracing->job.world->isa, filter_subsurface)(around, light);
    add_to_picture(tracing->passes[PASS_ALL], tile, light, NULL);
    add_to_picture(tracing->group, tile, light, NULL);
    for (size_t i = 0; tracing->job.passes && i < TILE_PIXELS; i++) {
        reflected[i] = job->subsurface[tile]->guides->is_reflected[i] ? light[i] : BLACK;
        light[i] -= reflected[i];
    }
    add_to_picture(tracing->passes[PASS_SPECULAR], tile, reflected, NULL);
    add_to_picture(tracing->passes[PASS_SUBSURFACE], tile, light, NULL);
    return true;
}

bool trace_tiles(Context *ctx, const TileTracing *tracing, Progress progress) {
    const Size size = tracing->T->setup.camera.size;
    SCOPED(job_free)
    Job job = {tracing, size, wanted_along(ctx, size.width, tracing->step),
               wanted_along(ctx, size.height, tracing->step),
               allocate(ctx, tile_count(size), sizeof(Subsurface *))};
    if (!job.columns || !job.rows || !job.subsurface)
        return false;
    const uint32_t *ids = tracing->T->tile_ids;
    const size_t count = tracing->T->stored_count, reach = tiles_across(size) + 1;
    for (size_t lit = 0, filtered = 0, freed = 0; lit < count;) {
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
        if (tracing->job.world->bsdf_flags & BSDF_WALKS &&
            !parallel_for(ctx, NO_PROGRESS, filtered - job.first, filter_tile, &job))
            return false;
        for (; filtered < count && ids[freed] + reach < ids[filtered]; freed++)
            subsurface_release(&job.subsurface[ids[freed]]);
    }
    return true;
}
