/* Finds the tile of each of a camera pixel's lobes: the one where it best explains what the pixel
 * saw of the blocks and of the codes. */
#pragma once

#include "acquire/calibrate/grid.h"
#include "base/math/vector.h"

#include <stdint.h>

/* A camera pixel's sharp light, from its light at each shift of a lattice. Blur widens it into a
 * lobe, and each mirror adds another. The shifts wrap round, so a lobe's tile is not yet known. */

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

enum { MOST_BLOCKS = 179, MOST_CODE_BITS = 9 };

/* Where a block is wider than a tile, stripes spell the low bits of each tile's place in Gray code.
 */
typedef struct {
    Grid blocks;
    int bits; /* For each axis. */
} Layout;

static inline bool code_lights(const Layout *layout, int position, int bit) {
    const uint32_t tile = (uint32_t)position / TILE & ((1u << layout->bits) - 1);
    return (tile ^ tile >> 1) >> bit & 1;
}

typedef struct {
    Rgb blocks[MOST_BLOCKS];
    Rgb codes[2][MOST_CODE_BITS]; /* Each slide's picture, less its inverse's. */
} Evidence;

typedef struct {
    float share; /* Of the lobe's light. 0 if there is no such place. */
    int at[2];   /* The projector pixel of the lobe's centre. */
    Rgb colour;  /* Of the blocks there. */
} Place;

/* Two lobes can fall on the same shifts, so each has up to two places. Their light is taken out of
 * the evidence. */
void locate_lobes(const Layout *layout, const Lobe *lobes, size_t count, Evidence *evidence,
                  Place (*places)[2]);

/* The first place's share of one tap. Where the two differ in colour, the tap's own colour tells.
 */
float first_share(const Place places[2], Rgb light);
