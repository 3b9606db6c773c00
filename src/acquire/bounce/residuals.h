/* The light that each block of a quadtree gives, less what its children account for.
 *
 * Residuals are signed, which cancels the crosstalk between blocks that were lit together. With the
 * direct light, they always add up to the floodlit picture.
 * Coarse levels are dense, and fine ones sparse. */
#pragma once

#include "acquire/bounce/bounce.h"
#include "transport/projector/triplets.h"

enum { MOST_LEVELS = 17 };

/* Declare it SCOPED(residuals_free). */
typedef struct {
    int levels, dense_levels; /* Level 0 is one block. The last is single pixels, and is empty. */
    Grid grids[MOST_LEVELS], cells;
    Bounce dense[MOST_LEVELS];
    uint32_t first_row[MOST_LEVELS + 1]; /* Of each sparse level. */
    Triplets sparse;

    uint32_t *cell_of; /* Each camera pixel's. */
    Rgb *pending;      /* For each cell. */
    LIST(uint32_t) touched;
} Residuals;

bool residuals_new(Context *ctx, const Session *session, Residuals *residuals);
void residuals_free(Residuals *residuals);

/* Accumulates light that one block gives one camera pixel. */
static inline void residuals_accumulate(Residuals *residuals, uint32_t pixel, Rgb light) {
    const uint32_t cell = residuals->cell_of[pixel];
    if (residuals->pending[cell][3] == 0) /* The spare lane marks the cell. */
        residuals->touched.items[residuals->touched.count++] = cell;
    residuals->pending[cell] += light;
    residuals->pending[cell][3] = 1;
}

/* Moves the accumulated light from the block's parent to the block. */
bool residuals_move_to_child(Context *ctx, Residuals *residuals, int level, uint32_t square);

/* Appends their terms to T, whose first is the direct light. */
bool residuals_finish(Context *ctx, Residuals *residuals, const Session *session,
                      ProjectorTransport *T);
