/* A panorama as a grid of lamps: one for each cell, where its light is centred. Hats are linear, so
 * that gives a dome nearly exact weights at any turn, if the cells are smaller than its triangles.
 */
#pragma once

#include "lighting/sources/sky_lamps.h"
#include "transport/stage/tile.h"

/* Declare it SCOPED(sky_cells_free). */
typedef struct {
    Size size;
    Size parts;         /* A small panorama's texels are cut into these. */
    Size grid;          /* Of those parts, over the whole panorama. */
    VirtualLamp *lamps; /* In rows. A lamp's spacing is its cell's solid angle. */
} SkyCells;

/* There are twice as many columns as rows. */
bool sky_cells_new(Context *ctx, const Image *panorama, uint32_t rows, SkyCells *cells);

static inline void sky_cells_free(SkyCells *cells) { free(cells->lamps); }

/* The part of the grid that a cell covers. */
Window cell_window(const SkyCells *cells, size_t cell);
