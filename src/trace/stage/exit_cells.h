/* The ends of a tile's walks, gathered in cells of the surface. A cell is lit once for all its
 * walks.
 *
 * The further a walk has gone, the less it matters where exactly it ends, so the larger is its
 * cell. A few cells for each pixel then serve any number of paths. */
#pragma once

#include "base/memory.h"
#include "transport/stage/tile.h"

typedef struct {
    Vec3 position;  /* Of the end that lies nearest to their mean. The fourth lane is its error. */
    Vec3 geometric; /* Its normal. The fourth lane is its bulge. */
    Vec3 shading;   /* The weighted sum of all their normals. The fourth lane sums the weights. */
    uint32_t material, medium;
} ExitCell;

/* The throughput from a pixel to a cell, as a mean over the pixel's paths. */
typedef struct {
    Half beta[3];
    uint16_t cell;
} ExitShare;

/* Start it zeroed. */
typedef struct {
    LIST(ExitCell) cells;
    LIST(ExitShare) shares;
    uint32_t starts[TILE_PIXELS + 1]; /* Of each pixel's shares. */
} ExitCells;

static inline void exit_cells_free(ExitCells *exits) {
    free(exits->cells.items);
    free(exits->shares.items);
}
