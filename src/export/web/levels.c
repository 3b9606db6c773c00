/* A block is made from the four below it, depth first, so memory holds a few for each level. */
#include "export/web/page.h"

/* Frames are of the largest level that is no wider or higher than the first of these. A page with
 * the fine dome is heavier, and opens with one that is within the second. */
enum { MOST_WHOLE_SIDE = 1024, MOST_FIRST_FINE_SIDE = 512 };

/* The fine dome needs more components for each part of the picture, so its blocks are smaller. Its
 * first view has fewer, since that is soon replaced. */
enum { SIDE = 256, FINE_SIDE = 128, FINE_COMPONENTS = 140, FIRST_FINE_COMPONENTS = 48 };

/* Of the smallest level, if there are others. The first view loads it alone. */
static const double FIRST_VIEW_BYTES = 1.6e6;

typedef struct {
    const PageLights *lights;
    Chunks *chunks;
    uint32_t side; /* Of a block. */
    uint32_t top;  /* The smallest level. */
    json_t *tiles; /* For each level, the numbers of those that are not empty. */
    double done;   /* In pixels. */
} Levels;

static Size level_size(const Levels *levels, uint32_t level) {
    return thinned_size(levels->lights->stage.T->setup.camera.size, 1U << level);
}

static uint32_t level_within(const Levels *levels, uint32_t side) {
    uint32_t level = 0;
    while (level_size(levels, level).width > side || level_size(levels, level).height > side)
        level++;
    return level;
}

static bool halve_plane(Context *ctx, void *job, size_t plane) {
    (void)ctx;
    const Block *whole = job, *half = whole + 1;
    for (size_t tile = 0; tile < tile_count(whole->size); tile++) {
        const Window window = tile_window(whole->size, tile);
        const Size size = {window.width, window.height};
        float *from = block_pixel(whole, plane, window.x, window.y);
        float *to = block_pixel(half, plane, window.x / 2, window.y / 2);
        for (size_t at = 0; at < TILE_VALUES; at += TILE_PIXELS)
            bin_raster((Raster){from + at, size, TILE_SIDE}, 1, 2,
                       (Raster){to + at, halved_size(size), TILE_SIDE});
    }
    return true;
}

static bool halve(Context *ctx, Block *block) {
    SCOPED(block_free) Block whole = *block;
    return block_new(ctx, halved_size(whole.size), whole.rows, block) &&
           parallel_for(ctx, NO_PROGRESS, whole.rows + OTHER_PLANES, halve_plane,
                        (Block[]){whole, *block});
}

static AtlasOptions options_of(const Levels *levels, uint32_t level, Size block) {
    const double share =
        (double)pixel_count(block) / (double)pixel_count(level_size(levels, level));
    const bool is_first_view = level == levels->top && level > 0;
    return (AtlasOptions){levels->lights->with_normals,

                          pixel_count(level_size(levels, 0)) <= (size_t)SIDE * SIDE,
                          is_first_view ? (size_t)(share * FIRST_VIEW_BYTES) : SIZE_MAX};
}

/* Each light shows in its own part of a mirror, so a component that is left out leaves a hole. */
static size_t most_components(const Levels *levels, uint32_t level, uint32_t x, uint32_t y,
                              AtlasOptions options) {
    const uint32_t side = levels->side << level;
    if (!levels->lights->fine ||
        shows_a_mirror(levels->lights, (Window){x * side, y * side, side, side}))
        return MOST_COMPONENTS;
    return options.most_bytes < SIZE_MAX ? FIRST_FINE_COMPONENTS : FINE_COMPONENTS;
}

static bool write_block(Context *ctx, const Levels *levels, uint32_t level, size_t x, size_t y,
                        AtlasOptions options, const Components *block) {
    json_auto_t *atlas = block_as_atlas(ctx, block, options);
    const size_t number = y * divide_up(level_size(levels, level).width, levels->side) + x;
    char name[64];
    snprintf(name, sizeof name, "tile-%u-%zu", level, number);
    json_array_append_new(json_array_get(levels->tiles, level), json_integer((json_int_t)number));
    return atlas && chunk_write(ctx, levels->chunks, name, atlas);
}

static void quarters_free(Components (*quarters)[4]) {
    for (size_t k = 0; k < 4; k++)
        components_free(&(*quarters)[k]);
}

/* Writes it and all below it. One past the picture's edge is empty. */
static bool make_block(Context *ctx, Levels *levels, uint32_t level, uint32_t x, uint32_t y,
                       Components *block) {
    const Size whole = level_size(levels, level);
    if (x * levels->side >= whole.width || y * levels->side >= whole.height)
        return true;
    const Size size = {(uint32_t)min_size(whole.width - x * levels->side, levels->side),
                       (uint32_t)min_size(whole.height - y * levels->side, levels->side)};
    const AtlasOptions options = options_of(levels, level, size);
    const Keeping keeping = {least_component(options),
                             most_components(levels, level, x, y, options)};
    SCOPED(quarters_free) Components quarters[4] = {0};
    for (uint32_t k = 0; level > 0 && k < 4; k++) {
        Components *quarter = &quarters[k];
        if (!make_block(ctx, levels, level - 1, 2 * x + k % 2, 2 * y + k / 2, quarter) ||
            (quarter->mixes && !halve(ctx, &quarter->planes)))
            return false;
        quarter->column = k % 2 * levels->side / TILE_SIDE / 2,
        quarter->row = k / 2 * levels->side / TILE_SIDE / 2;
    }
    levels->done += level == 0 ? (double)pixel_count(size) : 0;
    return (level > 0 ? join_components(ctx, quarters, 4, size, keeping, block)
                      : read_components(
                            ctx, levels->lights,
                            (Window){x * levels->side, y * levels->side, size.width, size.height},
                            keeping, block)) &&
           (!block->mixes || write_block(ctx, levels, level, x, y, options, block)) &&
           report_progress(ctx, "Making tiles",
                           levels->done / (double)pixel_count(level_size(levels, 0)));
}

json_t *write_levels(Context *ctx, const PageLights *lights, Chunks *chunks) {
    json_auto_t *tiles = json_array();
    Levels levels = {lights, chunks, lights->fine ? FINE_SIDE : SIDE, .tiles = tiles};
    levels.top = level_within(&levels, lights->fine ? MOST_FIRST_FINE_SIDE : MOST_WHOLE_SIDE);
    for (uint32_t level = 0; level <= levels.top; level++)
        json_array_append_new(tiles, json_array());
    const Size size = level_size(&levels, levels.top);
    for (uint32_t y = 0; y * levels.side < size.height; y++)
        for (uint32_t x = 0; x * levels.side < size.width; x++) {
            SCOPED(components_free) Components block = {0};
            if (!make_block(ctx, &levels, levels.top, x, y, &block))
                return NULL;
        }
    json_t *facts = json_pack("{s:i,s:O,s:i,s:o}", "side", levels.side, "levels", tiles,
                              "framesLevel", level_within(&levels, MOST_WHOLE_SIDE), "whites",
                              json_floats(lights->whites, page_dome(lights)->lights));
    if (!facts)
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    return facts;
}
