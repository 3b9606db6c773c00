/* Has a source fill blocks of tiles, and packs them. Threads may share it. */
#pragma once

#include "transport/compress/packed_tile.h"
#include "transport/writer/block_grid.h"

/* Called from several threads at once. */
typedef bool (*BlockSource)(Context *ctx, const void *source, TileBlock *block);

/* Declare it SCOPED(block_maker_free). */
typedef struct {
    const StageSetup *setup;
    BlockGrid grid;
    BlockSource fill;
    const void *source;

    struct Canvas *canvases; /* One for each thread. */
    size_t canvas_count;
} BlockMaker;

/* Completes a maker that has its first four fields. */
bool block_maker_start(Context *ctx, BlockMaker *maker);
void block_maker_free(BlockMaker *maker);

/* Puts the block's exact tiles, unless empty, among `tiles`, which has a place for each number. */
bool make_block(Context *ctx, const BlockMaker *maker, size_t block, PackedTile **tiles);
