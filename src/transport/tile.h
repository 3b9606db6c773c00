/* A stage's tiles: where they lie in the picture, and the arrays that the file has for each. */
#pragma once

#include "base/parallel.h"
#include "transport/container.h"
#include "transport/kernels.h"

/* The part of the picture that a tile covers. Tiles on the right and bottom may be cut short. */
typedef struct {
    uint32_t x, y, width, height;
} Window;

static inline size_t tiles_across(Size size) { return divide_up(size.width, TILE_SIDE); }
static inline size_t tile_count(Size size) {
    return tiles_across(size) * divide_up(size.height, TILE_SIDE);
}

static inline Window tile_window(Size size, size_t tile) {
    const uint32_t x = (uint32_t)(tile % tiles_across(size)) * TILE_SIDE;
    const uint32_t y = (uint32_t)(tile / tiles_across(size)) * TILE_SIDE;
    return (Window){x, y, (uint32_t)min_size(TILE_SIDE, size.width - x),
                    (uint32_t)min_size(TILE_SIDE, size.height - y)};
}

/* A tile's part of an RGB or RGBA picture, as [channel][pixel], with zeros past its edges. */
void tile_of_picture(const float *pixels, Size size, size_t channels, size_t tile,
                     float values[TILE_VALUES]);

/* One tile as its maker fills it, from zeros. Pixel (x, y) of the window is 16 y + x. */
typedef struct {
    Window window;
    float *basis;   /* [light][channel][pixel] */
    float *bounced; /* The part of that which is not direct light. NULL if it is not stored. */
    float alpha[TILE_PIXELS];
    bool is_empty; /* A maker that left it all zeros may say so, to save time. */
} Tile;

/* Neighbouring tiles that are made together. They cover the window, in rows. */
typedef struct {
    Window window;
    Tile *tiles;
} TileBlock;

static inline size_t block_tile_count(const TileBlock *block) {
    return tile_count((Size){block->window.width, block->window.height});
}

/* One light's TILE_VALUES in their stored form. Returns their scale. */
float pack_tile_image(const float *values, Half *planes);

/* The rows of TILE_ARRAYS, in the file's order. The first is streamed to disk. A writer holds the
 * others in memory and in its journal, and leaves out a tile for which they are all zero. */
typedef enum {
    ARRAY_PLANES,
    ARRAY_SCALES,
    ARRAY_ALPHA,
    TILE_ARRAY_COUNT,
    FIRST_HELD_ARRAY = ARRAY_PLANES + 1
} TileArrayId;

/* An array with an entry for each stored tile. Its row drives the writer, the reader, the journal,
 * merging and compression. */
typedef struct {
    const char *name;
    ElementType type;
    bool per_light;      /* An entry's first axis is the lights. */
    uint64_t lengths[3]; /* Its other axes, up to the first 0. */
    bool exact_only;     /* Compression replaces it. Other arrays are copied. */

    /* Fills its entry, among one tile's entries. NULL if another row's function does that. */
    void (*pack)(const Tile *tile, size_t lights, void *const entries[TILE_ARRAY_COUNT]);
} TileArray;

extern const TileArray TILE_ARRAYS[TILE_ARRAY_COUNT];

ArrayShape tile_array_shape(TileArrayId id, uint64_t tiles, uint64_t lights);
size_t tile_entry_bytes(TileArrayId id, size_t lights);

/* Of one tile's entries from FIRST_HELD_ARRAY on. */
size_t tile_held_bytes(size_t lights);

/* Consecutive tiles, in each array. */
typedef struct {
    const void *arrays[TILE_ARRAY_COUNT];
} TileEntries;

/* The same tiles without the first `count`. */
TileEntries tile_entries_after(TileEntries entries, size_t count, size_t lights);
