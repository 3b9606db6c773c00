/* Making A from a stage: each row is transpose(T) times one bin's pixels. */
#include "relight/match/response.h"

#include "transport/stage/fine.h"

/* Their rows make a cache line of each column. */
enum { BINS_PER_STEP = 16 };

typedef struct {
    const Bins *bins;
    LightStage stage;
    const StageTransport *stored; /* All the light, or with a fine dome, the bounced light. */
    const LightResponse *A;
    bool is_fine;
    FirstHitsJob glossy; /* If the stage has such pixels. */
} Making;

void light_response_free(LightResponse *A) {
    free(A->columns);
    dome_free(A->own);
}

/* The tile's picture whose product with another gives its part of the bin's mean. */
static void weigh_pixels(const Bins *bins, const Bin *bin, Window tile, Plane picture) {
    const Window own = bin->window;
    const size_t left = own.x > tile.x ? own.x : tile.x, top = own.y > tile.y ? own.y : tile.y;
    const size_t right = min_size(own.x + own.width, tile.x + tile.width),
                 bottom = min_size(own.y + own.height, tile.y + tile.height);
    const float share = 1 / bin->pixels;
    memset(picture, 0, sizeof(float[TILE_PIXELS]));
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++)
            picture[(y - tile.y) * TILE_SIDE + x - tile.x] = share * bin_weight(bins, bin, x, y);
    for (size_t c = 1; c < 3; c++)
        memcpy(picture + c * TILE_PIXELS, picture, sizeof(float[TILE_PIXELS]));
}

/* Whether most of the light that is not mirrored comes from lobes that the stage's own lights
 * sample well. Its few rays would sample those poorly. */
static bool is_mostly_rough(const FirstHits *hits) {
    const float wide = 4; /* As a density of rays. */
    float lead = 0;
    for (const Escape *ray = hits->escapes.items;
         ray && ray < hits->escapes.items + hits->escapes.count; ray++)
        lead += ray->pdf < wide       ? sum3(load3(ray->beta))
                : ray->pdf < INFINITY ? -sum3(load3(ray->beta))
                                      : 0;
    return lead > 0;
}

/* Adds T less its bounced light, for the tile's glossy pixels. */
static void add_rough(const Making *job, size_t k, const FirstHits *hits, const Plane weights,
                      Rgb *stored) {
    _Alignas(CACHE_LINE) Plane own;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            own[i] = hits->kinds[i % TILE_PIXELS] == PIXEL_GLOSSY ? (float)sign * weights[i] : 0;
        stage_tile_transposed(sign > 0 ? job->stage.T : job->stored, k, own, stored);
    }
}

/* The fine dome leaves out mirrors and glass. Their rays tell which lights they see. */
static bool add_glossy(Context *ctx, const Making *job, size_t k, Window window,
                       const Plane weights, Rgb *stored, Rgb *row) {
    const uint8_t *kinds = pixel_kinds(job->stage.T, k);
    if (!memchr(kinds, PIXEL_GLOSSY, TILE_PIXELS))
        return true;
    SCOPED(first_hits_free) FirstHits hits = {0};
    for (size_t i = 0; i < TILE_PIXELS; i++)
        hits.kinds[i] = kinds[i] == PIXEL_GLOSSY && weights[i] > 0 ? PIXEL_GLOSSY : PIXEL_SKIPPED;
    if (!FOR_ISA(job->glossy.world->isa, trace_first_hits)(ctx, &job->glossy, &(KnownTile){window},
                                                           &hits))
        return false;
    const bool is_rough = is_mostly_rough(&hits),
               has_mirrors = job->stage.T->setup.provenance.soft_lights;
    if (is_rough)
        add_rough(job, k, &hits, weights, stored);
    const Dome *dome = job->A->dome;
    int32_t triangle = 0;
    for (size_t n = 0; n < hits.escapes.count; n++) {
        const Escape *ray = &hits.escapes.items[n];
        const Rgb seen =
            load3(ray->beta) * (weights[ray->place] / (float)job->glossy.paths[PIXEL_GLOSSY]);
        Vec3 hats;
        if ((is_rough && (has_mirrors || ray->pdf < INFINITY)) ||
            !dome_locate(dome, load3(ray->direction), &triangle, &hats))
            continue;
        for (size_t corner = 0; corner < 3; corner++) {
            const uint32_t light = dome->triangles[3 * (size_t)triangle + corner];
            row[light] += seen * (hats[corner] / (float)dome->solid_angles[light]);
        }
    }
    return true;
}

/* `stored` and `direct` are scratch, of zeros. */
static bool fill_row(Context *ctx, const Making *job, const Bin *bin, Rgb *stored, Rgb *direct,
                     Rgb *row) {
    const StageTransport *T = job->stage.T;
    const Dome *own = job->stage.dome, *dome = job->A->dome;
    const Window around = bin->window;
    for (size_t y = around.y / TILE_SIDE; y * TILE_SIDE < around.y + around.height; y++)
        for (size_t x = around.x / TILE_SIDE, k; x * TILE_SIDE < around.x + around.width; x++) {
            const size_t tile = y * tiles_across(job->bins->size) + x;
            const Window window = tile_window(job->bins->size, tile);
            _Alignas(CACHE_LINE) Plane weights;
            FineTile fine;
            if (!find_stored(T, tile, &k))
                continue;
            weigh_pixels(job->bins, bin, window, weights);
            stage_tile_transposed(job->stored, k, weights, stored);
            if (!job->is_fine)
                continue;
            if (!fine_tile(ctx, T, PASS_ALL, k, &fine) ||
                !add_glossy(ctx, job, k, window, weights, stored, row))
                return false;
            fine_transposed(&fine, weights, direct);
        }
    for (size_t light = 0; light < own->lights; light++)
        stored[light] *= own->solid_angles[light] > 0 ? 1 / (float)own->solid_angles[light] : 0;
    if (job->is_fine) {
        dome_refine(dome, own->lights, FINE_LIGHTS, stored);
        dome_refine(dome, BASE_LIGHTS, FINE_LIGHTS, direct);
    }
    for (size_t light = 0; light < dome->lights; light++)
        row[light] += stored[light] + direct[light];
    return true;
}

static bool fill_rows(Context *ctx, void *own_job, size_t step) {
    const Making *job = own_job;
    const LightResponse *A = job->A;
    const size_t lights = A->dome->lights, first = step * BINS_PER_STEP;
    SCOPED_MEMORY Rgb *rows = allocate(ctx, (BINS_PER_STEP + 2) * lights, sizeof(Rgb));
    if (!rows)
        return false;
    Rgb *scratch = rows + BINS_PER_STEP * lights;
    for (size_t k = 0; k < BINS_PER_STEP && first + k < job->bins->list.count; k++) {
        memset(scratch, 0, 2 * lights * sizeof(Rgb));
        if (!fill_row(ctx, job, &job->bins->list.items[first + k], scratch, scratch + lights,
                      rows + k * lights))
            return false;
    }
    for (size_t light = 0; light < lights; light++)
        for (size_t k = 0; k < BINS_PER_STEP; k++)
            set_bin(A, column_at(A, light), first + k, rows[k * lights + light]);
    return true;
}

static bool open_fine(Context *ctx, Relighter *relighter, StageTransport *bounced, Making *job) {
    const StageTransport *T = job->stage.T;
    TileTracing tracing = {0};
    if (!fine_dome_of(ctx, relighter) || !fine_verify(ctx, T, PASS_ALL) ||
        !stage_pass(ctx, T, PASS_ALL, true, bounced) ||
        (has_glossy_pixels(T) && !(stage_verify(ctx, T, MAIN_PARTS) &&
                                   plan_tracing(ctx, relighter, &(FrameOptions){.draft = true},
                                                1 << PIXEL_GLOSSY, 0, &tracing))))
        return false;
    job->stored = bounced, job->glossy = tracing.job, job->glossy.all_escape = true;
    return true;
}

bool light_response_new(Context *ctx, Relighter *relighter, const Bins *bins, bool dome_only,
                        LightResponse *A) {
    const LightStage stage = relighter->stage;
    StageTransport bounced;
    Making job = {bins, stage, stage.T, A, stage.T->setup.has_fine && !dome_only};
    if (job.is_fine ? !open_fine(ctx, relighter, &bounced, &job)
                    : !stage_verify(ctx, stage.T, MAIN_PARTS))
        return false;
    const size_t steps = divide_up(bins->list.count, BINS_PER_STEP);
    *A = (LightResponse){job.is_fine ? relighter->fine : stage.dome, steps * BINS_PER_STEP};
    A->columns = allocate_lines(ctx, A->dome->lights * column_floats(A) * sizeof(float));
    return A->columns && parallel_for(ctx, NO_PROGRESS, steps, fill_rows, &job);
}
