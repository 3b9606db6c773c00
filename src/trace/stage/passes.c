/* A stage's block with its passes. Each is the same tracing, narrowed at the first vertex. */
#include "trace/stage/stage.h"

#include "trace/stage/job.h"

bool world_has_pass(const World *world, Pass pass) {
    if (pass == PASS_SUBSURFACE)
        return world->bsdf_flags & BSDF_WALKS || world->scene->media.count > 0;
    return pass != PASS_SPECULAR || world->bsdf_flags & BSDF_PEAKED;
}

static bool is_needed(const Tile *tile, Pass pass, size_t pixel) {
    return tile->alpha[pixel] > 0 && pass_is_needed(pass, tile->alpha[pixel], tile->ground[pixel]);
}

static bool block_needs(const TileBlock *block, Pass pass) {
    for (size_t i = 0; i < block_tile_count(block) * TILE_PIXELS; i++)
        if (is_needed(&block->tiles[i / TILE_PIXELS], pass, i % TILE_PIXELS))
            return true;
    return false;
}

static void clear_unneeded(const Tile *tile, Pass pass, size_t lights) {
    for (size_t form = 0; form < 2 && tile->passes[pass][form]; form++)
        for (size_t i = 0; i < lights * TILE_VALUES; i++)
            tile->passes[pass][form][i] *= is_needed(tile, pass, i % TILE_PIXELS) ? 1 : 0;
}

static bool trace_pass(Context *ctx, Stage stage, Pass pass, const TileBlock *block) {
    const size_t count = block_tile_count(block);
    SCOPED_MEMORY Tile *tiles = allocate(ctx, count, sizeof(Tile));
    if (!tiles)
        return false;
    for (size_t k = 0; k < count; k++) {
        const Tile *own = &block->tiles[k];
        tiles[k] = (Tile){own->window, own->passes[pass][false], own->passes[pass][true]};
    }
    stage.pass = pass, stage.fine = NULL;
    if (!FOR_ISA(stage.world->isa, trace_stage_block)(ctx, &stage,
                                                      &(TileBlock){block->window, tiles}))
        return false;
    for (size_t k = 0; k < count; k++)
        if (!tiles[k].is_empty)
            clear_unneeded(&block->tiles[k], pass, stage.dome->lights);
    return true;
}

bool trace_block_with_passes(Context *ctx, const void *source, TileBlock *block) {
    const Stage *stage = source;
    if (!FOR_ISA(stage->world->isa, trace_stage_block)(ctx, stage, block))
        return false;
    for (Pass pass = PASS_DIFFUSE; pass < PASS_COUNT; pass++)
        if (block->tiles->passes[pass][false] && world_has_pass(stage->world, pass) &&
            block_needs(block, pass) && !trace_pass(ctx, *stage, pass, block))
            return false;
    return true;
}
