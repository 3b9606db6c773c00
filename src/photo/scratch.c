#include "photo/scratch.h"

#include "base/math/isa.h"
#include "base/os/resources.h"
#include "transport/stage/tile.h"

/* The file is an array of these: [photograph][tile]. */
typedef struct {
    float scale;
    Half planes[TILE_VALUES];
} Cutting;

bool scratch_open(Context *ctx, const char *path, Scratch *scratch) {
    return output_open_scratch(ctx, path, &scratch->file);
}

void scratch_free(Scratch *scratch) {
    file_unmap(&scratch->mapped);
    output_discard(&scratch->file);
}

static size_t offset_of(const Scratch *scratch, size_t photograph, size_t tile) {
    return (photograph * tile_count(scratch->size) + tile) * sizeof(Cutting);
}

/* The stage itself will need as much again. */
bool scratch_reserve(Context *ctx, Scratch *scratch, Size size, size_t count) {
    scratch->size = size, scratch->count = count;
    return check_disk(ctx, scratch->file.path, 2 * (double)offset_of(scratch, count, 0));
}

bool scratch_store(Context *ctx, const Scratch *scratch, size_t photograph, const Image *picture) {
    enum { AT_ONCE = 128 };
    const size_t tiles = tile_count(scratch->size);
    SCOPED_MEMORY Cutting *cuttings = allocate_lines(ctx, AT_ONCE * sizeof(Cutting));
    for (size_t first = 0; cuttings && first < tiles; first += AT_ONCE) {
        const size_t count = min_size(AT_ONCE, tiles - first);
        for (size_t k = 0; k < count; k++) {
            Plane values;
            tile_of_picture(picture, first + k, values);
            cuttings[k].scale = pack_tile_image(values, cuttings[k].planes);
        }
        if (!output_write_at(ctx, &scratch->file, offset_of(scratch, photograph, first),
                             (Bytes){(const uint8_t *)cuttings, count * sizeof(Cutting)}))
            return false;
    }
    return cuttings != NULL;
}

bool scratch_map(Context *ctx, Scratch *scratch) {
    return output_map(ctx, &scratch->file, offset_of(scratch, scratch->count, 0), &scratch->mapped);
}

static const Cutting *cutting_of(const Scratch *scratch, size_t photograph, size_t tile) {
    return (const void *)(scratch->mapped.data + offset_of(scratch, photograph, tile));
}

void scratch_tile(const Scratch *scratch, size_t photograph, size_t tile, Rgb gain, Plane values) {
    const Cutting *cutting = cutting_of(scratch, photograph, tile);
    unpack_tile_image(cutting->planes, cutting->scale * gain, values);
}

Rgb scratch_pixel(const Scratch *scratch, size_t photograph, int x, int y) {
    const size_t u = (size_t)clamp_i(x, 0, (int)scratch->size.width - 1),
                 v = (size_t)clamp_i(y, 0, (int)scratch->size.height - 1);
    const Cutting *cutting = cutting_of(
        scratch, photograph, v / TILE_SIDE * tiles_across(scratch->size) + u / TILE_SIDE);
    const Half *red = cutting->planes + v % TILE_SIDE * TILE_SIDE + u % TILE_SIDE;
    return cutting->scale * (Rgb){half_to_float(red[0]), half_to_float(red[TILE_PIXELS]),
                                  half_to_float(red[2 * (size_t)TILE_PIXELS])};
}

void scratch_forget(const Scratch *scratch) { file_forget(scratch->mapped); }
