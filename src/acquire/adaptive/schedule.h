/* Which blocks of the projector can be lit together, by graph colouring.
 *
 * Blocks conflict if they light a common camera pixel, and blocks of one colour do not conflict.
 * The conflict graph is never built. Each camera pixel keeps the set of colours that light it, 64
 * at a time, so memory grows with the pixels and not with the square of the blocks. */
#pragma once

#include "acquire/session/session.h"
#include "base/memory.h"

typedef struct {
    uint32_t pixel;
    float light;
} Lit;

typedef struct {
    uint32_t square; /* In its level's grid. */
    uint32_t colour;
    size_t first, count; /* Its part of the table. */
} Block;

/* The blocks of one level that the camera sees, and the camera pixels that each one lights. */
typedef struct {
    LIST(Block) blocks;
    LIST(Lit) lit;
} LightTable;

void light_table_free(LightTable *table);

/* Colours the blocks greedily, and sorts them by colour. If that takes more than `most` colours,
 * the faintest light is dropped from the table until it does not. Sets `colours` to their number.
 */
bool colour_blocks(Context *ctx, LightTable *table, size_t camera_pixels, size_t most,
                   size_t *colours);

/* The four photographs in which adaptive splits some blocks: one for each corner of them. */

typedef struct {
    Image *photo; /* NULL if no block has this corner. */
    size_t blocks;
    float coverage; /* The share of the projector that they light. */
} Corner;

/* Declare it SCOPED(corners_free). */
typedef struct {
    Corner of[4];
} Corners;

void corners_free(Corners *corners);

/* The corners must add up to their parents' light, which gives the gains to divide them by.
 * `unfollowed` is each camera pixel's light that the table lacks. */
void steady_corners(const Session *session, const LightTable *table, const Block *parents,
                    size_t count, const Rgb *unfollowed, Corners *corners);

/* The block's corners light its camera pixels so much alike that noise hides their differences. */
bool is_lost_in_blur(const Session *session, const LightTable *table, const Block *parent,
                     const Corners *corners);
