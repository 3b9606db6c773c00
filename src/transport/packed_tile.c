#include "transport/packed_tile.h"

#include "transport/audit.h"
#include "transport/bounced.h"

/* An entry that has a size but no data is left for the caller to fill. */
static PackedTile *join_entries(Context *ctx, uint32_t id, const Bytes entries[TILE_ARRAY_COUNT]) {
    PackedTile head = {id};
    for (TileArrayId array = 0; array < TILE_ARRAY_COUNT; array++)
        head.sizes[array] = (uint32_t)entries[array].size;
    PackedTile *tile = allocate_lines(ctx, packed_bytes(&head));
    if (!tile)
        return NULL;
    *tile = head;
    for (TileArrayId array = 0; array < TILE_ARRAY_COUNT; array++)
        if (entries[array].data)
            memcpy((char *)tile + packed_offset(tile, array), entries[array].data,
                   entries[array].size);
    return tile;
}

bool pack_tile(Context *ctx, const StageSetup *setup, const Tile *tile, uint32_t id,
               PackedTile **packed) {
    const size_t lights = setup->lights;
    Half alpha[TILE_PIXELS];
    bool is_empty = true;
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        alpha[i] = float_to_half(tile->alpha[i]);
        is_empty &= alpha[i] == 0;
    }
    SCOPED(low_rank_free) LowRank bounced = {0};
    if (tile->bounced && !bounced_fit(ctx, setup, tile, &bounced))
        return false;
    Bytes entries[TILE_ARRAY_COUNT] = {[ARRAY_PLANES].size = tile_item_bytes(ARRAY_PLANES, lights),
                                       [ARRAY_SCALES].size = tile_item_bytes(ARRAY_SCALES, lights),
                                       [ARRAY_ALPHA] = {(const uint8_t *)alpha, sizeof alpha}};
    Half returned[TILE_VALUES];
    if (setup->has_subsurface) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            returned[i] = float_to_half(min_f(tile->returned[i], MOST_RETURNED));
        entries[ARRAY_RETURNED] = (Bytes){(const uint8_t *)returned, sizeof returned};
    }
    low_rank_entries(&bounced, lights, entries + ARRAY_BOUNCED_COMPONENTS);
    SCOPED_MEMORY PackedTile *exact = join_entries(ctx, id, entries);
    if (!exact)
        return false;

    Half *planes = (Half *)packed_entry(exact, ARRAY_PLANES).data;
    float *scales = (float *)packed_entry(exact, ARRAY_SCALES).data;
    for (size_t light = 0; light < lights; light++) {
        scales[light] =
            pack_tile_image(tile->basis + light * TILE_VALUES, planes + light * TILE_VALUES);
        is_empty &= scales[light] == 0;
    }
    *packed = is_empty ? NULL : TAKE(exact);
    return true;
}

bool repack_tile(Context *ctx, const LowRank *fit, const float *whites, PackedTile **tile) {
    const Planes exact = packed_planes(*tile);
    Bytes entries[TILE_ARRAY_COUNT] = {0};
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].part != PART_EXACT)
            entries[id] = packed_entry(*tile, id);
    low_rank_entries(fit, exact.count, entries + ARRAY_COMPONENTS);
    entries[ARRAY_ERRORS] =
        (Bytes){(const uint8_t *)fit->errors, tile_item_bytes(ARRAY_ERRORS, exact.count)};
    entries[ARRAY_LEVELS] = (Bytes){NULL, tile_item_bytes(ARRAY_LEVELS, exact.count)};
    PackedTile *compressed = join_entries(ctx, (*tile)->id, entries);
    if (!compressed)
        return false;
    count_levels(exact, whites, (Half *)packed_entry(compressed, ARRAY_LEVELS).data);
    free(*tile);
    *tile = compressed;
    return true;
}

PackedTile **allocate_tiles(Context *ctx, Size picture) {
    return (PackedTile **)allocate(ctx, tile_count(picture), sizeof(PackedTile *));
}

void free_tiles(PackedTile **tiles, Size picture) {
    for (size_t id = 0; tiles && id < tile_count(picture); id++)
        free(tiles[id]);
    free((void *)tiles);
}
