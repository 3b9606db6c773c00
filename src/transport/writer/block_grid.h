/* How a picture is cut into blocks of tiles: the units of work, of shards and of resuming. */
#pragma once

#include "transport/stage/tile.h"

enum { MAX_BLOCK_SIDE = 4, MAX_BLOCK_TILES = MAX_BLOCK_SIDE * MAX_BLOCK_SIDE };

/* Blocks are numbered in rows, from the top left. */
typedef struct {
    Size picture;
    Size block; /* In tiles. Those on the right and bottom may be cut short. */
} BlockGrid;

/* For a maker that traces an apron round each block, and so prefers large ones. */
BlockGrid block_grid(Size picture, size_t lights);

static inline size_t blocks_across(BlockGrid grid) {
    return divide_up(tiles_across(grid.picture), grid.block.width);
}

static inline size_t block_count(BlockGrid grid) {
    return blocks_across(grid) *
           divide_up(grid.picture.height, (size_t)grid.block.height * TILE_SIDE);
}

Window block_window(BlockGrid grid, size_t block);

/* The numbers of a block's tiles, ascending. Returns how many there are. */
size_t block_tiles(BlockGrid grid, size_t block, uint32_t tiles[MAX_BLOCK_TILES]);

/* The most blocks, of the first `count`, whose tiles are the picture's first ones with no gap. */
static inline size_t gapless_blocks(BlockGrid grid, size_t count) {
    return grid.block.height == 1 ? count : count / blocks_across(grid) * blocks_across(grid);
}

/* A block's first tile. Past the last block, it is the number of tiles. */
size_t first_tile_of(BlockGrid grid, size_t block);
