/* One square of one level of an exported page, under every light. It is held as a stage's small
 * tiles, each with a plane for each light, and then its alpha and its normals. */
#pragma once

#include "transport/compress/tile_svd.h"
#include "transport/stage/tile.h"

#include <jansson.h>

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

/* Declare it SCOPED(components_free). */
typedef struct {
    size_t count;
    float *mixes; /* [component][the block's rows], orthonormal. */
    Block planes; /* Its rows are the components. */
} Components;

/* Keeps at most `most` of those whose root mean square is above `least`. */
bool find_components(Context *ctx, const Block *block, float least, size_t most,
                     Components *components);
void components_free(Components *components);

/* A block as the page reads it: one JPEG that is a grid of planes. web/product.js has the fields.
 */

typedef struct {
    size_t lights;
    bool has_normals;
    bool is_fine;      /* The page is small in any case. */
    size_t most_bytes; /* It loses quality until its JPEG fits. */
} AtlasOptions;

/* The block's lights are in units of their own whites. */
json_t *block_as_atlas(Context *ctx, const Block *block, AtlasOptions options);
