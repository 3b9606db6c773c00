/* A block of a light stage's tiles, with its bounced and subsurface light filtered. */
#include "trace/stage/job.h"

#include "base/math/lanes.h"
#include "trace/stage/fine_dome.h"
#include "trace/stage/paths.h"

/* A row is summed in groups of this many vectors, which stay in registers. */
enum { GROUP = 4 };

static void stage_sums_free(StageSums *sums) {
    free(sums->guides);
    free(sums->rows);
    free(sums->base_rows);
}

static Window with_apron(Window window, Size size, uint32_t apron) {
    const uint32_t x = (uint32_t)(window.x - min_size(window.x, apron)),
                   y = (uint32_t)(window.y - min_size(window.y, apron));
    return (Window){x, y, (uint32_t)min_size(window.x + window.width + apron, size.width) - x,
                    (uint32_t)min_size(window.y + window.height + apron, size.height) - y};
}

static bool has_walks(const Stage *stage) { return stage->world->bsdf_flags & BSDF_WALKS; }

static bool stage_sums_new(Context *ctx, const Stage *stage, Window window, StageSums *sums) {
    const Window region =
        with_apron(window, stage->camera.size, stage->denoise ? DENOISE_RADIUS : 0);
    const uint32_t pixels = region.width * region.height;
    const size_t stride = divide_up(stage->dome->lights, ROW_STEP) * ROW_STEP;
    *sums =
        (StageSums){region,
                    stride,
                    allocate(ctx, pixels, sizeof(Guide)),
                    allocate(ctx, (TILE_PIXELS + (1 + (size_t)has_walks(stage)) * pixels) * stride,
                             sizeof(Rgb)),
                    {[LAYER_BOUNCED] = TILE_PIXELS, [LAYER_SUBSURFACE] = TILE_PIXELS + pixels}};
    return sums->guides && sums->rows &&
           (!stage->fine || !has_walks(stage) ||
            (sums->base_rows =
                 allocate(ctx, (size_t)(pixels + TILE_PIXELS) * BASE_STRIDE, sizeof(Rgb))));
}

/* One layer's rows for the region, and rows for one tile of it. */
typedef struct {
    Layer layer;
    const Rgb *region;
    Rgb *tile;
    size_t stride, lights;
    bool at_unit_irradiance;
} LayerRows;

static LayerRows own_rows(const Stage *stage, const StageSums *sums, Layer layer) {
    return (LayerRows){layer, sums->rows + sums->first_row[layer] * sums->stride, sums->rows,
                       sums->stride, stage->dome->lights};
}

/* Adds the tile's rows to its planes, and clears them. `also` may be NULL. */
static void move_to_planes(const Stage *stage, const LayerRows *rows, float *planes, float *also) {
    for (size_t at = 0; at < TILE_PIXELS; at += LANES)
        for (size_t light = 0; light < rows->lights; light++) {
            const float gain = (rows->at_unit_irradiance ? 1 : light_strength(stage, light)) /
                               (float)stage->sampling.spp;
            const Float4 sum = gather4((const float *)(rows->tile + at * rows->stride + light),
                                       lane_numbers() * (uint32_t)(4 * rows->stride));
            const Float channels[] = {gain * sum.x, gain * sum.y, gain * sum.z};
            for (size_t c = 0, i = light * TILE_VALUES + at; c < 3; c++, i += TILE_PIXELS) {
                store_floats(planes + i, load_floats(planes + i) + channels[c]);
                if (also)
                    store_floats(also + i, channels[c]);
            }
        }
    memset(rows->tile, 0, TILE_PIXELS * rows->stride * sizeof(Rgb));
}

static bool trace_tile(Context *ctx, const Stage *stage, const StageSums *sums, Tile *tile) {
    if (!trace_stage_paths(ctx, stage, tile->window, sums, tile))
        return false;
    float covered = 0;
    for (size_t at = 0; at < TILE_PIXELS; at++) {
        covered += tile->alpha[at] /= (float)stage->sampling.spp;
        tile->ground[at] /= (float)stage->sampling.spp;
    }
    tile->is_empty = covered == 0;
    const LayerRows rows = own_rows(stage, sums, LAYER_DIRECT);
    if (!tile->is_empty)
        move_to_planes(stage, &rows, tile->basis, NULL);
    return true;
}

/* The end of the piece that starts at `at`. Pieces stop at the edges of tiles. */
static uint32_t piece_end(uint32_t at, uint32_t end) {
    return (uint32_t)min_size((size_t)(at / TILE_SIDE + 1) * TILE_SIDE, end);
}

static bool trace_apron(Context *ctx, const Stage *stage, const StageSums *sums, Window inside) {
    const Window region = sums->region;
    const uint32_t right = region.x + region.width, bottom = region.y + region.height;
    for (uint32_t y = region.y; y < bottom; y = piece_end(y, bottom))
        for (uint32_t x = region.x; x < right; x = piece_end(x, right)) {
            const Window piece = {x, y, piece_end(x, right) - x, piece_end(y, bottom) - y};
            if ((x - inside.x >= inside.width || y - inside.y >= inside.height) &&
                !trace_stage_paths(ctx, stage, piece, sums, NULL))
                return false;
        }
    return true;
}

/* sum = the weighted sum of the taps' rows. */
static void sum_rows(const Taps *taps, const Rgb *rows, size_t stride, Rgb *sum) {
    Float weights[MOST_TAPS];
    for (size_t k = 0; k < taps->count; k++)
        weights[k] = repeat_quad(taps->weights[k]);
    for (size_t at = 0; at < 4 * stride; at += (size_t)GROUP * LANES) {
        Float group[GROUP] = {ZERO};
        for (size_t k = 0; k < taps->count; k++) {
            const float *values = (const float *)(rows + taps->pixels[k] * stride) + at;
            for (size_t i = 0; i < GROUP; i++)
                group[i] += weights[k] * load_floats(values + i * LANES);
        }
        memcpy((float *)sum + at, group, sizeof group);
    }
}

/* Whether each row has any light. On a convex subject few paths bounce. */
static bool *find_lit_rows(Context *ctx, const Rgb *rows, size_t count, size_t stride) {
    bool *lit = allocate(ctx, count, sizeof(bool));
    for (size_t row = 0; lit && row < count; row++)
        for (size_t at = 0; at < 4 * stride && !lit[row]; at += LANES)
            lit[row] = any(load_floats((const float *)(rows + row * stride) + at) != 0);
    return lit;
}

static void keep_lit_taps(Taps *taps, const bool *lit) {
    size_t kept = 0;
    for (size_t k = 0; k < taps->count; k++) {
        taps->pixels[kept] = taps->pixels[k], taps->weights[kept] = taps->weights[k];
        kept += lit[taps->pixels[k]];
    }
    taps->count = kept;
}

/* Fills the rows of a tile from those of the region. `lit` is as find_lit_rows() gives it. */
static void filter_tile(const Stage *stage, const StageSums *sums, const LayerRows *rows,
                        const bool *lit, Window tile) {
    const Window region = sums->region;
    const GuideImage image = {sums->guides, {region.width, region.height}, stage->sampling.spp};
    for (uint32_t y = 0; y < tile.height; y++)
        for (uint32_t x = 0; x < tile.width; x++) {
            const uint32_t column = tile.x + x - region.x, row = tile.y + y - region.y;
            Taps taps;
            if (stage->denoise)
                denoise_taps(&image, rows->layer, column, row, &taps);
            else
                taps.count = 1, taps.pixels[0] = row * region.width + column,
                taps.weights[0] = WHITE;
            keep_lit_taps(&taps, lit);
            if (taps.count > 0)
                sum_rows(&taps, rows->region, rows->stride,
                         rows->tile + (y * TILE_SIDE + x) * rows->stride);
        }
}

static size_t region_pixels(const StageSums *sums) {
    return (size_t)sums->region.width * sums->region.height;
}

static bool add_layer(Context *ctx, const Stage *stage, const StageSums *sums, Layer layer,
                      TileBlock *block) {
    const LayerRows rows = own_rows(stage, sums, layer);
    SCOPED_MEMORY bool *lit = find_lit_rows(ctx, rows.region, region_pixels(sums), rows.stride);
    for (Tile *tile = block->tiles; lit && tile < block->tiles + block_tile_count(block); tile++) {
        if (tile->is_empty)
            continue;
        filter_tile(stage, sums, &rows, lit, tile->window);
        move_to_planes(stage, &rows, tile->basis, layer == LAYER_BOUNCED ? tile->bounced : NULL);
    }
    return lit != NULL;
}

static bool add_fine(Context *ctx, const Stage *stage, const StageSums *sums, TileBlock *block) {
    const size_t count = sums->base_rows ? region_pixels(sums) : 0;
    SCOPED_MEMORY bool *lit = find_lit_rows(ctx, sums->base_rows, count, BASE_STRIDE);
    SCOPED(fine_pictures_free) FinePictures pictures = {0};
    if (!lit || !fine_pictures_new(ctx, stage, &pictures))
        return false;
    const bool has_subsurface = sums->base_rows && memchr(lit, true, count);
    for (Tile *tile = block->tiles; tile < block->tiles + block_tile_count(block); tile++) {
        if (tile->is_empty)
            continue;
        if (has_subsurface) {
            const LayerRows rows = {
                LAYER_SUBSURFACE, sums->base_rows, sums->base_rows + count * BASE_STRIDE,
                BASE_STRIDE,      BASE_LIGHTS,     true};
            filter_tile(stage, sums, &rows, lit, tile->window);
            move_to_planes(stage, &rows, pictures.of[PASS_ALL][0], NULL);
        }
        if (!trace_fine_tile(ctx, stage, has_subsurface, &pictures, tile))
            return false;
    }
    return true;
}

static void find_returned(const Stage *stage, const StageSums *sums, Tile *tile) {
    const Window region = sums->region;
    const GuideImage image = {sums->guides, {region.width, region.height}, stage->sampling.spp};
    for (uint32_t y = 0; y < tile->window.height; y++)
        for (uint32_t x = 0; x < tile->window.width; x++) {
            const uint32_t column = tile->window.x + x - region.x,
                           row = tile->window.y + y - region.y;
            const Rgb returned = denoise_returned(&image, column, row);
            sums->guides[row * region.width + column].returned = returned;
            for (size_t c = 0; c < 3; c++)
                tile->returned[c * TILE_PIXELS + (size_t)y * TILE_SIDE + x] = returned[c];
        }
}

static bool add_filtered(Context *ctx, const Stage *stage, const StageSums *sums,
                         TileBlock *block) {
    const bool bounces = stage->sampling.max_depth > 2;
    if (!bounces && !has_walks(stage))
        return true;
    if (!trace_apron(ctx, stage, sums, block->window))
        return false;
    for (size_t i = 0; i < region_pixels(sums); i++)
        guide_finish(&sums->guides[i], stage->camera.position, pixel_cone(&stage->camera),
                     stage->sampling.spp);
    for (size_t k = 0; stage->denoise && has_walks(stage) && k < block_tile_count(block); k++)
        find_returned(stage, sums, &block->tiles[k]);
    return (!bounces || add_layer(ctx, stage, sums, LAYER_BOUNCED, block)) &&
           (!has_walks(stage) || add_layer(ctx, stage, sums, LAYER_SUBSURFACE, block));
}

bool PER_ISA(trace_stage_block)(Context *ctx, const void *source, TileBlock *block) {
    const Stage *stage = source;
    SCOPED(stage_sums_free) StageSums sums = {0};
    if (!stage_sums_new(ctx, stage, block->window, &sums))
        return false;
    bool is_empty = true;
    for (Tile *tile = block->tiles; tile < block->tiles + block_tile_count(block); tile++) {
        if (!trace_tile(ctx, stage, &sums, tile))
            return false;
        is_empty &= tile->is_empty;
    }
    return is_empty || (add_filtered(ctx, stage, &sums, block) &&
                        (!stage->fine || add_fine(ctx, stage, &sums, block)));
}
