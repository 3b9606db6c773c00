/* A camera pixel's sharp light, from its light at each shift of a lattice. Blur widens it into a
 * lobe, and each mirror adds another. The shifts wrap round, so a lobe's tile is not yet known. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

enum { TILE = 13, REACH = TILE / 2, TILE_PIXELS = TILE * TILE, MOST_LOBES = 4 };

typedef struct {
    int8_t offset[2]; /* From the lobe's centre: at most REACH either way. */
    Rgb light;
} Tap;

typedef struct {
    int centre[2]; /* Within the tile. */
    size_t count;
    Tap taps[TILE_PIXELS];
} Lobe;

/* Returns how many there are. The brightest is first. `least_noise` bounds the estimate of it. */
size_t find_lobes(const Rgb shifts[TILE_PIXELS], float least_noise, Lobe lobes[MOST_LOBES]);
