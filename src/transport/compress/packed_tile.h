/* One tile in its stored form, in one piece of memory. */
#pragma once

#include "transport/compress/low_rank.h"

/* Its entries follow it, in the order of TILE_ARRAYS. Each is a whole number of floats long. */
typedef struct {
    uint32_t id;
    uint32_t sizes[TILE_ARRAY_COUNT]; /* 0 for the arrays that it lacks. */
} PackedTile;

/* Where an entry starts, from the start of the tile. */
static inline size_t packed_offset(const PackedTile *tile, TileArrayId id) {
    size_t offset = sizeof *tile;
    for (TileArrayId before = 0; before < id; before++)
        offset += tile->sizes[before];
    return offset;
}

static inline size_t packed_bytes(const PackedTile *tile) {
    return packed_offset(tile, TILE_ARRAY_COUNT);
}

static inline Bytes packed_entry(const PackedTile *tile, TileArrayId id) {
    return (Bytes){(const uint8_t *)tile + packed_offset(tile, id), tile->sizes[id]};
}

/* The exact form, for free(). `packed` stays NULL if the tile is empty. */
bool pack_tile(Context *ctx, const StageSetup *setup, const Tile *tile, uint32_t id,
               PackedTile **packed);

static inline Planes packed_planes(const PackedTile *exact) {
    return (Planes){packed_entry(exact, ARRAY_PLANES).data,
                    (const float *)packed_entry(exact, ARRAY_SCALES).data,
                    exact->sizes[ARRAY_SCALES] / sizeof(float)};
}

/* Replaces an exact tile with this fit of it. `whites` are as find_normalisation() gives them. */
bool repack_tile(Context *ctx, const LowRank *fit, const float *normalisation, PackedTile **tile);

/* A place for each of a picture's tiles, by number. Freeing them frees the tiles too. */
PackedTile **allocate_tiles(Context *ctx, Size picture);
void free_tiles(PackedTile **tiles, Size picture);
