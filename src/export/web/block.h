/* One square of one level of an exported page. It is held as a stage's small tiles, each with a
 * plane for each light or component, and then its alpha and its normals. */
#pragma once

#include "transport/compress/tile_svd.h"
#include "transport/stage/tile.h"

#include <jansson.h>

/* After the rows. */
enum { ALPHA_PLANE, NORMAL_PLANE, OTHER_PLANES };

/* Declare it SCOPED(block_free). */
typedef struct {
    Size size;     /* Of its part of the picture. */
    size_t rows;   /* With zeros up to whole groups. */
    Plane *planes; /* [tile][rows + OTHER_PLANES] */
} Block;

static inline void block_free(Block *block) { free(block->planes); }

static inline Plane *block_tile(const Block *block, size_t column, size_t row) {
    return block->planes +
           (row * tiles_across(block->size) + column) * (block->rows + OTHER_PLANES);
}

/* Its red. Green and blue follow, each TILE_PIXELS later. */
static inline float *block_pixel(const Block *block, size_t plane, size_t x, size_t y) {
    return block_tile(block, x / TILE_SIDE, y / TILE_SIDE)[plane] + y % TILE_SIDE * TILE_SIDE +
           x % TILE_SIDE;
}

static inline float plane_length(const Block *block, size_t plane) {
    float sum = 0;
    for (size_t tile = 0; tile < tile_count(block->size); tile++) {
        const float *values = block_tile(block, tile, 0)[plane];
        sum += inner_product(values, values, TILE_VALUES);
    }
    return sqrtf(sum);
}

static inline bool block_new(Context *ctx, Size size, size_t count, Block *block) {
    const size_t rows = round_up(count, ROW_GROUP),
                 planes = tile_count(size) * (rows + OTHER_PLANES);
    *block = (Block){size, rows, allocate_lines(ctx, planes * sizeof(Plane))};
    if (block->planes)
        memset(block->planes, 0, planes * sizeof(Plane));
    return block->planes != NULL;
}

/* A part of the picture under every light: light l gives the sum of mix(k, l) times plane k. It has
 * no planes if it is empty. Declare it SCOPED(components_free). */
typedef struct {
    size_t count, lights;
    Plane *mixes; /* [segment of TILE_VALUES lights][the planes' rows] */
    Block planes;
    size_t column, row; /* Of its first tile, in a block that it is a part of. */
} Components;

static inline float *mix_of(const Components *components, size_t k, size_t light) {
    return components->mixes[light / TILE_VALUES * components->planes.rows + k] +
           light % TILE_VALUES;
}

/* All zeros. */
bool components_new(Context *ctx, Size size, size_t count, size_t lights, Components *components);
void components_free(Components *components);

/* The page's shader has room for this many planes. */
enum { MOST_PLANES = 196, MOST_COMPONENTS = 180 };

/* Which components are kept: so many at most, of those whose root mean square is above `least`. */
typedef struct {
    float least;
    size_t most;
} Keeping;

/* These two give orthonormal mixes. The first takes a plane for each of at most TILE_VALUES lights.
 */
bool find_components(Context *ctx, const Block *block, size_t lights, Keeping keeping,
                     Components *components);
bool join_components(Context *ctx, const Components *parts, size_t count, Size size,
                     Keeping keeping, Components *components);

/* A block as the page reads it: one JPEG that is a grid of planes. web/product.js has the fields.
 */

typedef struct {
    bool has_normals;
    bool is_fine;      /* The page is small in any case. */
    size_t most_bytes; /* It loses quality until it fits. */
} AtlasOptions;

/* The root mean square of a plane that is worth its bytes. */
float least_component(AtlasOptions options);

/* The lights are in units of their own whites. */
json_t *block_as_atlas(Context *ctx, const Components *components, AtlasOptions options);
