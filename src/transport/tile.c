#include "transport/tile.h"

#include "base/hot_loop.h"
#include "transport/container_layout.h"

void tile_of_picture(const float *pixels, Size size, size_t channels, size_t tile,
                     float values[TILE_VALUES]) {
    const Window window = tile_window(size, tile);
    memset(values, 0, TILE_VALUES * sizeof(float));
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++)
            for (size_t c = 0; c < 3; c++)
                values[c * TILE_PIXELS + y * TILE_SIDE + x] =
                    pixels[channels * ((window.y + y) * size.width + window.x + x) + c];
}

HOT_LOOP float pack_tile_image(const float *values, Half *planes) {
    float peak = 0;
#pragma omp simd reduction(max : peak)
    for (size_t i = 0; i < TILE_VALUES; i++)
        peak = max_f(fabsf(values[i]), peak);
    const float scale = half_scale(peak);
    if (scale == 0) {
        memset(planes, 0, TILE_VALUES * sizeof(Half));
        return 0;
    }
    for (size_t i = 0; i < TILE_VALUES; i++)
        planes[i] = float_to_half(values[i] * (1 / scale));
    return scale;
}

static void pack_basis(const Tile *tile, size_t lights, void *const entries[TILE_ARRAY_COUNT]) {
    Half *planes = entries[ARRAY_PLANES];
    float *scales = entries[ARRAY_SCALES];
    for (size_t light = 0; light < lights; light++)
        scales[light] =
            pack_tile_image(tile->basis + light * TILE_VALUES, planes + light * TILE_VALUES);
}

static void pack_alpha(const Tile *tile, size_t lights, void *const entries[TILE_ARRAY_COUNT]) {
    (void)lights;
    Half *alpha = entries[ARRAY_ALPHA];
    for (size_t i = 0; i < TILE_PIXELS; i++)
        alpha[i] = float_to_half(tile->alpha[i]);
}

const TileArray TILE_ARRAYS[TILE_ARRAY_COUNT] = {
    [ARRAY_PLANES] = {"planes", TYPE_F16, .per_light = true, .lengths = {3, TILE_SIDE, TILE_SIDE},
                      .exact_only = true, .pack = pack_basis},
    [ARRAY_SCALES] = {"scales", TYPE_F32, .per_light = true, .exact_only = true},
    [ARRAY_ALPHA] = {"alpha", TYPE_F16, .lengths = {TILE_SIDE, TILE_SIDE}, .pack = pack_alpha},
};

ArrayShape tile_array_shape(TileArrayId id, uint64_t tiles, uint64_t lights) {
    const TileArray *array = &TILE_ARRAYS[id];
    ArrayShape shape = SHAPE(array->type, tiles);
    if (array->per_light)
        shape.lengths[shape.rank++] = lights;
    for (size_t axis = 0; axis < COUNT_OF(array->lengths) && array->lengths[axis]; axis++)
        shape.lengths[shape.rank++] = array->lengths[axis];
    return shape;
}

size_t tile_entry_bytes(TileArrayId id, size_t lights) {
    uint64_t bytes;
    shape_bytes(tile_array_shape(id, 1, lights), &bytes);
    return bytes;
}

size_t tile_held_bytes(size_t lights) {
    size_t bytes = 0;
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++)
        bytes += tile_entry_bytes(id, lights);
    return bytes;
}

TileEntries tile_entries_after(TileEntries entries, size_t count, size_t lights) {
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        if (entries.arrays[id])
            entries.arrays[id] =
                (const char *)entries.arrays[id] + count * tile_entry_bytes(id, lights);
    return entries;
}
