#include "transport/writer/block_grid.h"

/* What the tracer needs of each thread's memory for a block, and how much that may be. */
enum { APRON = 7, BYTES_PER_PIXEL_AND_LIGHT = 50, WORKING_BYTES = 72 << 20 };

/* Tiles go in the file in rows, so a row of blocks waits in memory until it is whole. */
enum { ROW_BYTES = 256 << 20 };

/* Enough to share among threads and shards, in a small picture. */
enum { FEWEST_BLOCKS = 16 };

static bool is_too_large(Size picture, uint32_t side, size_t lights) {
    const size_t traced = (size_t)side * TILE_SIDE + 2 * (size_t)APRON;
    return traced * traced * lights * BYTES_PER_PIXEL_AND_LIGHT > WORKING_BYTES ||
           block_count((BlockGrid){picture, {side, side}}) < FEWEST_BLOCKS;
}

BlockGrid block_grid(Size picture, size_t lights) {
    uint32_t width = MAX_BLOCK_SIDE;
    while (width > 1 && is_too_large(picture, width, lights))
        width--;
    const size_t row_bytes = tiles_across(picture) * tile_item_bytes(ARRAY_PLANES, lights);
    uint32_t height = width;
    while (height > 1 && height * row_bytes > ROW_BYTES)
        height--;
    return (BlockGrid){picture, {width, height}};
}

Window block_window(BlockGrid grid, size_t block) {
    const uint32_t width = grid.block.width * TILE_SIDE, height = grid.block.height * TILE_SIDE;
    const uint32_t x = (uint32_t)(block % blocks_across(grid)) * width;
    const uint32_t y = (uint32_t)(block / blocks_across(grid)) * height;
    return (Window){x, y, (uint32_t)min_size(width, grid.picture.width - x),
                    (uint32_t)min_size(height, grid.picture.height - y)};
}

size_t first_tile_of(BlockGrid grid, size_t block) {
    if (block >= block_count(grid))
        return tile_count(grid.picture);
    const Window window = block_window(grid, block);
    return window.y / TILE_SIDE * tiles_across(grid.picture) + window.x / TILE_SIDE;
}

size_t block_tiles(BlockGrid grid, size_t block, uint32_t tiles[MAX_BLOCK_TILES]) {
    const Window window = block_window(grid, block);
    const size_t first = first_tile_of(grid, block);
    size_t count = 0;
    for (size_t y = 0; y < divide_up(window.height, TILE_SIDE); y++)
        for (size_t x = 0; x < divide_up(window.width, TILE_SIDE); x++)
            tiles[count++] = (uint32_t)(first + y * tiles_across(grid.picture) + x);
    return count;
}
