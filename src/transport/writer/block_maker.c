#include "transport/writer/block_maker.h"

#include <stdatomic.h>

/* A block's floats, which are zeros between uses. An empty tile never touches its own. */
typedef struct Canvas {
    atomic_bool is_taken;
    float *values;
} Canvas;

bool block_maker_start(Context *ctx, BlockMaker *maker) {
    maker->canvases = allocate(ctx, thread_count(ctx), sizeof(Canvas));
    maker->canvas_count = maker->canvases ? thread_count(ctx) : 0;
    return maker->canvases != NULL;
}

void block_maker_free(BlockMaker *maker) {
    for (size_t k = 0; k < maker->canvas_count; k++)
        free(maker->canvases[k].values);
    free(maker->canvases);
}

static Canvas *take_canvas(const BlockMaker *maker) {
    size_t k = 0;
    while (atomic_exchange(&maker->canvases[k].is_taken, true))
        k = (k + 1) % maker->canvas_count;
    return &maker->canvases[k];
}

/* Each pass has its light, and with a scene its bounced light. */
static size_t forms_per_pass(const StageSetup *setup) { return setup->scene.size > 0 ? 2 : 1; }

static void lay_out(const StageSetup *setup, float *values, Tile *tile) {
    const size_t form = (size_t)setup->lights * TILE_VALUES;
    tile->basis = values;
    tile->bounced = forms_per_pass(setup) > 1 ? values += form : NULL;
    for (Pass pass = PASS_DIFFUSE; pass < PASS_COUNT; pass++)
        for (size_t k = 0; has_pass(setup, pass) && k < forms_per_pass(setup); k++)
            tile->passes[pass][k] = values += form;
}

static bool make_on(Context *ctx, const BlockMaker *maker, Canvas *canvas, size_t block,
                    PackedTile **packed) {
    const StageSetup *setup = maker->setup;
    const size_t passes = 1 + (size_t)__builtin_popcount(setup->passes);
    const size_t values = passes * forms_per_pass(setup) * setup->lights * TILE_VALUES;
    if (!canvas->values)
        canvas->values = allocate(ctx, pixel_count(maker->grid.block) * values, sizeof(float));
    if (!canvas->values)
        return false;

    uint32_t ids[MAX_BLOCK_TILES];
    Tile tiles[MAX_BLOCK_TILES];
    const size_t count = block_tiles(maker->grid, block, ids);
    for (size_t k = 0; k < count; k++) {
        tiles[k] = (Tile){tile_window(maker->grid.picture, ids[k])};
        lay_out(setup, canvas->values + k * values, &tiles[k]);
    }
    bool ok =
        maker->fill(ctx, maker->source, &(TileBlock){block_window(maker->grid, block), tiles});
    for (size_t k = 0; k < count; k++) {
        if (ok && !tiles[k].is_empty) {
            ok = pack_tile(ctx, setup, &tiles[k], ids[k], &packed[ids[k]]);
            memset(canvas->values + k * values, 0, values * sizeof(float));
        }
        for (Pass pass = PASS_ALL; pass < PASS_COUNT; pass++)
            free((void *)tiles[k].fine[pass].data);
    }
    return ok;
}

bool make_block(Context *ctx, const BlockMaker *maker, size_t block, PackedTile **tiles) {
    Canvas *canvas = take_canvas(maker);
    const bool ok = make_on(ctx, maker, canvas, block, tiles);
    if (!ok)
        release_memory(&canvas->values);
    canvas->is_taken = false;
    return ok;
}
