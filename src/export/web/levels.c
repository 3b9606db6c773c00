/* A block is made from the four below it, depth first, so memory holds one for each level. */
#include "export/web/page.h"

#include "export/web/block.h"
#include "image/compare.h"
#include "photo/fit/reflectance.h"

enum { MOST_WHOLE_SIDE = 1024 };

/* The JPEGs of the smallest level, if there are others. The first view loads it alone. */
static const double FIRST_VIEW_BYTES = 1.8e6;

/* A dim light is kept as finely as one with this share of the usual white. */
static const float DIMMEST = 0.25f;

typedef struct {
    const Photographed *stage;
    bool with_normals;
    Chunks *chunks;
    float *whites; /* Of each light's photograph. */
    uint32_t top;  /* The smallest level. */
    json_t *tiles; /* For each level, the numbers of those that are not empty. */
    double done;   /* In pixels. */
} Levels;

static Size level_size(const Levels *levels, uint32_t level) {
    return thinned_size(levels->stage->T->setup.camera.size, 1U << level);
}

static bool find_whites(Context *ctx, const Photographed *stage, float *whites) {
    const size_t lights = stage->dome->lights;
    SCOPED_MEMORY Plane *samples = allocate_lines(ctx, lights * sizeof(Plane));
    SCOPED_MEMORY float *sorted = allocate(ctx, lights, sizeof(float));
    if (!samples || !sorted)
        return false;
    sample_photographs(stage, samples);
    for (size_t light = 0; light < lights; light++)
        whites[light] = sorted[light] = percentile(samples[light], TILE_VALUES, 0.99);
    const float least =
        max_f(DIMMEST * percentile(sorted, lights, 0.5), 0.01f * percentile(sorted, lights, 1));
    for (size_t light = 0; light < lights; light++)
        whites[light] = max_f(whites[light], least > 0 ? least : 0.01f);
    return true;
}

typedef struct {
    const Levels *levels;
    Block *block;
    size_t column, row; /* Of its first tile, in the stage. */
} Reading;

static bool read_tile(Context *ctx, const Reading *reading, size_t k, Plane *planes) {
    const Photographed *stage = reading->levels->stage;
    Plane *others = planes + reading->block->rows;
    Reflectance fit;
    read_photographs(stage, 1, stage->T->tile_ids[k], planes);
    if (reading->levels->with_normals &&
        !FOR_ISA(stage->isa, fit_reflectance)(ctx, stage, planes, &fit))
        return false;
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        const Vec3 normal = reading->levels->with_normals ? camera_normal(stage, &fit, i) : BLACK;
        for (size_t c = 0; c < 3; c++) {
            others[ALPHA_PLANE][c * TILE_PIXELS + i] =
                half_to_float(stage->T->alpha[k * TILE_PIXELS + i]);
            others[NORMAL_PLANE][c * TILE_PIXELS + i] = normal[c];
        }
    }
    for (size_t light = 0; light < stage->dome->lights; light++)
        for (size_t i = 0; i < TILE_VALUES; i++)
            planes[light][i] = min_f(planes[light][i] / reading->levels->whites[light], 1e6f);
    return true;
}

/* The stored tiles of one row of the block. */
static size_t stored_in_row(const Reading *reading, size_t row, size_t *end) {
    const StageTransport *T = reading->levels->stage->T;
    const size_t first =
        (reading->row + row) * tiles_across(T->setup.camera.size) + reading->column;
    *end = first_stored(T, first + tiles_across(reading->block->size));
    return first_stored(T, first);
}

static bool read_row(Context *ctx, void *job, size_t row) {
    const Reading *reading = job;
    const StageTransport *T = reading->levels->stage->T;
    for (size_t end, k = stored_in_row(reading, row, &end); k < end; k++) {
        const size_t column = T->tile_ids[k] % tiles_across(T->setup.camera.size) - reading->column;
        if (!read_tile(ctx, reading, k, block_tile(reading->block, column, row)))
            return false;
    }
    return true;
}

static bool read_block(Context *ctx, Levels *levels, size_t x, size_t y, Block *block) {
    Reading reading = {levels, block, x * BLOCK_TILES, y * BLOCK_TILES};
    const size_t rows = divide_up(block->size.height, TILE_SIDE);
    for (size_t row = 0, end; row < rows; row++)
        block->is_empty &= stored_in_row(&reading, row, &end) == end;
    levels->done += (double)pixel_count(block->size);
    if (!parallel_for(ctx, NO_PROGRESS, rows, read_row, &reading))
        return false;
    stage_forget(levels->stage->T);
    return report_progress(ctx, "Making tiles",
                           levels->done / (double)pixel_count(level_size(levels, 0)));
}

typedef struct {
    const Block *from;
    Block *to;
    size_t left, top;
} Halving;

static bool halve_plane(Context *ctx, void *job, size_t plane) {
    (void)ctx;
    const Halving *h = job;
    for (size_t tile = 0; tile < tile_count(h->from->size); tile++) {
        const Window window = tile_window(h->from->size, tile);
        const Size size = {window.width, window.height};
        float *from = block_pixel(h->from, plane, window.x, window.y);
        float *to = block_pixel(h->to, plane, h->left + window.x / 2, h->top + window.y / 2);
        for (size_t at = 0; at < TILE_VALUES; at += TILE_PIXELS)
            bin_raster((Raster){from + at, size, TILE_SIDE}, 1, 2,
                       (Raster){to + at, halved_size(size), TILE_SIDE});
    }
    return true;
}

static bool write_block(Context *ctx, const Levels *levels, uint32_t level, size_t x, size_t y,
                        const Block *block) {
    const Size size = level_size(levels, level);
    const double share = (double)pixel_count(block->size) / (double)pixel_count(size);
    const bool is_first_view = level == levels->top && level > 0;
    json_auto_t *atlas = block_as_atlas(
        ctx, block,
        (AtlasOptions){levels->stage->dome->lights, levels->with_normals,
                       pixel_count(level_size(levels, 0)) <= (size_t)BLOCK_SIDE * BLOCK_SIDE,
                       is_first_view ? (size_t)(share * FIRST_VIEW_BYTES) : SIZE_MAX});
    const size_t number = y * divide_up(size.width, BLOCK_SIDE) + x;
    char name[64];
    snprintf(name, sizeof name, "tile-%u-%zu", level, number);
    json_array_append_new(json_array_get(levels->tiles, level), json_integer((json_int_t)number));
    return atlas && chunk_write(ctx, levels->chunks, name, atlas);
}

/* Writes it and all below it. One past the picture's edge is empty. */
static bool make_block(Context *ctx, Levels *levels, uint32_t level, size_t x, size_t y,
                       Block *block) {
    const Size size = level_size(levels, level);
    block->is_empty = true;
    if (x * BLOCK_SIDE >= size.width || y * BLOCK_SIDE >= size.height)
        return true;
    const Size part = {(uint32_t)min_size(size.width - x * BLOCK_SIDE, BLOCK_SIDE),
                       (uint32_t)min_size(size.height - y * BLOCK_SIDE, BLOCK_SIDE)};
    if (!block_new(ctx, part, levels->stage->dome->lights, block) ||
        (level == 0 && !read_block(ctx, levels, x, y, block)))
        return false;
    for (size_t k = 0; level > 0 && k < 4; k++) {
        SCOPED(block_free) Block below = {0};
        Halving halving = {&below, block, k % 2 * BLOCK_SIDE / 2, k / 2 * BLOCK_SIDE / 2};
        if (!make_block(ctx, levels, level - 1, 2 * x + k % 2, 2 * y + k / 2, &below) ||
            (!below.is_empty &&
             !parallel_for(ctx, NO_PROGRESS, block->rows + OTHER_PLANES, halve_plane, &halving)))
            return false;
        block->is_empty &= below.is_empty;
    }
    return block->is_empty || write_block(ctx, levels, level, x, y, block);
}

json_t *write_levels(Context *ctx, const Photographed *stage, bool with_normals, Chunks *chunks) {
    const size_t lights = stage->dome->lights;
    SCOPED_MEMORY float *whites = allocate(ctx, lights, sizeof(float));
    json_auto_t *tiles = json_pack("[[]]");
    if (!whites || !find_whites(ctx, stage, whites))
        return NULL;
    Levels levels = {stage, with_normals, chunks, whites, .tiles = tiles};
    Size size = level_size(&levels, 0);
    while (size.width > MOST_WHOLE_SIDE || size.height > MOST_WHOLE_SIDE) {
        size = level_size(&levels, ++levels.top);
        json_array_append_new(tiles, json_array());
    }
    for (size_t y = 0; y * BLOCK_SIDE < size.height; y++)
        for (size_t x = 0; x * BLOCK_SIDE < size.width; x++) {
            SCOPED(block_free) Block block = {0};
            if (!make_block(ctx, &levels, levels.top, x, y, &block))
                return NULL;
        }
    json_t *facts = json_pack("{s:i,s:O,s:o}", "side", BLOCK_SIDE, "levels", tiles, "whites",
                              json_floats(whites, lights));
    if (!facts)
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    return facts;
}
