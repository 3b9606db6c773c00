#include "transport/stage/tile.h"

#include "image/coded.h"
#include "transport/file/container_layout.h"
#include "transport/stage/halves.h"

void tile_of_picture(const Image *picture, size_t tile, float values[TILE_VALUES]) {
    const Window window = tile_window(picture->size, tile);
    const size_t channels = picture->channels;
    const float *floats = values_of(picture)->pixels;
    if (window.width * window.height < TILE_PIXELS)
        memset(values, 0, TILE_VALUES * sizeof(float));
    for (size_t y = 0; y < window.height; y++) {
        const size_t first = channels * ((window.y + y) * picture->size.width + window.x);
        const uint8_t *codes = picture->codes ? picture->codes + first : NULL;
        for (size_t c = 0; c < 3; c++) {
            float *row = values + c * TILE_PIXELS + y * TILE_SIDE;
            for (size_t x = 0; codes && x < window.width; x++)
                row[x] = floats[channels * codes[channels * x + c] + c];
            for (size_t x = 0; !codes && x < window.width; x++)
                row[x] = floats[first + channels * x + c];
        }
    }
}

HOT_LOOP(float, sum_of, (const float *values, size_t count), values, count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

float covered_values(const Tile *tile) { return 3 * max_f(sum_of(tile->alpha, TILE_PIXELS), 1); }

float tile_brightness(const Tile *tile, size_t lights) {
    return sum_of(tile->basis, lights * TILE_VALUES) / covered_values(tile);
}

float pack_tile_image(const float *values, Half *planes) {
    return FOR_ISA(isa_in_use(), pack_halves)(values, planes);
}

void unpack_tile_image(const Half *planes, Rgb scale, float *values) {
    FOR_ISA(isa_in_use(), unpack_halves)(planes, &scale, values);
}

#define LOW_RANK_ROWS(first, part, name)                                                           \
    [first] = {name ".components", part, TYPE_I8, {3, TILE_SIDE, TILE_SIDE}, true},                \
    [(first) + 1] = {name ".scales", part, TYPE_F32, {0}, true},                                   \
    [(first) + 2] = {name ".mixes",      part, TYPE_F16, {AXIS_MIX}, true, name ".light_scales",   \
                     name ".rank_starts"}
#define FORM_ROWS(form, name)                                                                      \
    LOW_RANK_ROWS(ARRAY_FIRST_PASS + 3 * (form), PART_FIRST_PASS << (form), name)
#define PASS_ROWS(pass, name)                                                                      \
    FORM_ROWS(PASS_FORM(pass, 0), name), FORM_ROWS(PASS_FORM(pass, 1), name ".bounced")

#define FINE_ROW(pass, name)                                                                       \
    [ARRAY_FINE + (pass)] = {name ".tiles", PART_FINE << (pass), TYPE_U32, {0}, true,              \
                             NULL,          name ".starts"}

const TileArray TILE_ARRAYS[TILE_ARRAY_COUNT] = {
    [ARRAY_PLANES] = {"planes", PART_EXACT, TYPE_F16, {AXIS_LIGHTS, 3, TILE_SIDE, TILE_SIDE}},
    [ARRAY_SCALES] = {"scales", PART_EXACT, TYPE_F32, {AXIS_LIGHTS}},
    [ARRAY_COMPONENTS] = {"components", PART_COMPRESSED, TYPE_I8, .axes = {3, TILE_SIDE, TILE_SIDE},
                          .is_ragged = true},
    [ARRAY_COMPONENT_SCALES] = {"scales", PART_COMPRESSED, TYPE_F32, .is_ragged = true},
    [ARRAY_MIXES] = {"mixes", PART_COMPRESSED, TYPE_F16, .axes = {AXIS_MIX}, .is_ragged = true,
                     .light_scales = "light_scales", .starts = "rank_starts"},
    [ARRAY_ALPHA] = {"alpha", PART_COMMON, TYPE_F16, {TILE_SIDE, TILE_SIDE}},
    LOW_RANK_ROWS(ARRAY_BOUNCED_COMPONENTS, PART_BOUNCED, "bounced"),
    [ARRAY_RETURNED] = {"subsurface.returned",
                        PART_SUBSURFACE,
                        TYPE_F16,
                        {3, TILE_SIDE, TILE_SIDE}},
    [ARRAY_GROUND] = {"ground.alpha", PART_GROUND, TYPE_F16, {TILE_SIDE, TILE_SIDE}},
    PASS_ROWS(PASS_DIFFUSE, "diffuse"),
    PASS_ROWS(PASS_SPECULAR, "specular"),
    PASS_ROWS(PASS_SUBSURFACE, "subsurface"),
    PASS_ROWS(PASS_GROUND, "ground"),
    [ARRAY_KINDS] = {"fine.kinds", PART_FINE, TYPE_U8, {TILE_SIDE, TILE_SIDE}},
    [ARRAY_GAINS] = {"fine.gains", PART_FINE, TYPE_F16, {3, TILE_SIDE, TILE_SIDE}},
    FINE_ROW(PASS_ALL, "fine"),
    FINE_ROW(PASS_DIFFUSE, "diffuse.fine"),
    FINE_ROW(PASS_SPECULAR, "specular.fine"),
    FINE_ROW(PASS_SUBSURFACE, "subsurface.fine"),
    FINE_ROW(PASS_GROUND, "ground.fine"),
    [ARRAY_ERRORS] = {"audit.errors", PART_AUDIT, TYPE_F32, {AXIS_LIGHTINGS}},
    [ARRAY_LEVELS] = {"audit.levels", PART_AUDIT, TYPE_F16, {AXIS_LIGHTINGS, AUDIT_LEVELS}},
};

static uint64_t axis_length(int axis, uint64_t lights) {
    switch (axis) {
    case AXIS_LIGHTS:
        return lights;
    case AXIS_MIX:
        return mix_stride(lights);
    case AXIS_LIGHTINGS:
        return lights + 1;
    default:
        return (uint64_t)axis;
    }
}

ArrayShape tile_array_shape(TileArrayId id, uint64_t items, uint64_t lights) {
    const TileArray *array = &TILE_ARRAYS[id];
    ArrayShape shape = SHAPE(array->type, items);
    for (size_t k = 0; k < COUNT_OF(array->axes) && array->axes[k]; k++)
        shape.lengths[shape.rank++] = axis_length(array->axes[k], lights);
    return shape;
}

size_t tile_item_bytes(TileArrayId id, size_t lights) {
    uint64_t bytes;
    shape_bytes(tile_array_shape(id, 1, lights), &bytes);
    return bytes;
}
