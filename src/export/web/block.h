/* One square of one level of an exported page, under every light. It is held as a stage's small
 * tiles, each with a plane for each light, and then its alpha and its normals. */
#pragma once

#include "transport/compress/tile_svd.h"
#include "transport/stage/tile.h"

enum { BLOCK_SIDE = 256, BLOCK_TILES = BLOCK_SIDE / TILE_SIDE };

/* After the lights' planes. */
enum { ALPHA_PLANE, NORMAL_PLANE, OTHER_PLANES };

/* Declare it SCOPED(block_free). */
typedef struct {
    Size size;     /* Of its part of the picture. */
    size_t rows;   /* The lights, and zeros up to whole groups. */
    Plane *planes; /* [tile][rows + OTHER_PLANES] */
    bool is_empty;
} Block;

static inline void block_free(Block *block) { free(block->planes); }

static inline Plane *block_tile(const Block *block, size_t column, size_t row) {
    return block->planes + (row * BLOCK_TILES + column) * (block->rows + OTHER_PLANES);
}

/* Its red. Green and blue follow, each TILE_PIXELS later. */
static inline float *block_pixel(const Block *block, size_t plane, size_t x, size_t y) {
    return block_tile(block, x / TILE_SIDE, y / TILE_SIDE)[plane] + y % TILE_SIDE * TILE_SIDE +
           x % TILE_SIDE;
}

static inline bool block_new(Context *ctx, Size size, size_t lights, Block *block) {
    const size_t rows = round_up(lights, ROW_GROUP);
    const size_t planes = divide_up(size.height, TILE_SIDE) * BLOCK_TILES * (rows + OTHER_PLANES);
    *block = (Block){size, rows, allocate_lines(ctx, planes * sizeof(Plane)), true};
    if (block->planes)
        memset(block->planes, 0, planes * sizeof(Plane));
    return block->planes != NULL;
}
