#include "transport/compress/packed_tile.h"

#include "transport/compress/audit.h"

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

typedef struct {
    LowRank of[PASS_COUNT][2]; /* Each pass's light, and its bounced light. */
} Fits;

static void fits_free(Fits *fits) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        low_rank_free(&fits->of[pass][false]), low_rank_free(&fits->of[pass][true]);
}

static bool fit_parts(Context *ctx, const StageSetup *setup, const Tile *tile, Fits *fits,
                      Bytes entries[TILE_ARRAY_COUNT]) {
    LowRank *bounced = &fits->of[PASS_ALL][true];
    if (tile->bounced && !fit_part(ctx, setup, tile, tile->bounced, bounced))
        return false;
    low_rank_entries(bounced, setup->lights, entries + ARRAY_BOUNCED_COMPONENTS);
    for (Pass pass = PASS_DIFFUSE; pass < PASS_COUNT; pass++)
        for (int k = 0; k < 2 && tile->passes[pass][k]; k++) {
            if (!fit_part(ctx, setup, tile, tile->passes[pass][k], &fits->of[pass][k]))
                return false;
            low_rank_entries(&fits->of[pass][k], setup->lights, entries + pass_array(pass, k));
        }
    return true;
}

bool pack_tile(Context *ctx, const StageSetup *setup, const Tile *tile, uint32_t id,
               PackedTile **packed) {
    const size_t lights = setup->lights;
    Half alpha[TILE_PIXELS], ground[TILE_PIXELS];
    bool is_empty = true;
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        alpha[i] = float_to_half(tile->alpha[i]);
        ground[i] = float_to_half(tile->ground[i]);
        is_empty &= alpha[i] == 0;
    }
    Bytes entries[TILE_ARRAY_COUNT] = {[ARRAY_PLANES].size = tile_item_bytes(ARRAY_PLANES, lights),
                                       [ARRAY_SCALES].size = tile_item_bytes(ARRAY_SCALES, lights),
                                       [ARRAY_ALPHA] = {(const uint8_t *)alpha, sizeof alpha}};
    Half returned[TILE_VALUES];
    if (setup->has_subsurface) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            returned[i] = float_to_half(min_f(tile->returned[i], MOST_RETURNED));
        entries[ARRAY_RETURNED] = (Bytes){(const uint8_t *)returned, sizeof returned};
    }
    if (has_pass(setup, PASS_GROUND))
        entries[ARRAY_GROUND] = (Bytes){(const uint8_t *)ground, sizeof ground};
    if (setup->has_fine) {
        entries[ARRAY_KINDS] = (Bytes){tile->kinds, sizeof tile->kinds};
        entries[ARRAY_GAINS] = (Bytes){(const uint8_t *)tile->gains, sizeof tile->gains};
        memcpy(entries + ARRAY_FINE, tile->fine, sizeof tile->fine);
    }
    SCOPED(fits_free) Fits fits = {0};
    SCOPED_MEMORY PackedTile *exact =
        fit_parts(ctx, setup, tile, &fits, entries) ? join_entries(ctx, id, entries) : NULL;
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

bool repack_tile(Context *ctx, const LowRank *fit, const float *normalisation, PackedTile **tile) {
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
    count_levels(exact, normalisation, (Half *)packed_entry(compressed, ARRAY_LEVELS).data);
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
