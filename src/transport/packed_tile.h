/* One tile in its stored form, in one piece of memory. */
#pragma once

#include "transport/low_rank.h"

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
