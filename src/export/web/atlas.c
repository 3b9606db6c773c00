/* The mixes are orthonormal, so one step of rounding for every plane and frequency gives the least
 * error for its bytes. */

#include "base/math/isa.h"
#include "export/web/block.h"
#include "export/web/chunk.h"
#include "image/formats/codec.h"
#include "image/formats/deflate.h"

enum { JPEG_BLOCK = 8 };

/* One code is this share of a light's white. A frequency is rounded to a step of several codes. */
static const float CODE = 0.011f;
enum { FINE_STEP = 3, STEP = 7, COARSEST_STEP = 255 };

/* Rounding a mix changes a light's picture by at most this share of its white, as an RMS. */
static const float MIX_ROUNDING = 5e-4f;

/* A plane whose range needs codes this many times as wide gets another, for what it has lost. */
static const float WIDEST_CODE = 2;

/* Declare it SCOPED(atlas_free). */
typedef struct {
    Size cell; /* Whole JPEG blocks, so that no plane bleeds into another. */
    unsigned step;
    size_t count;
    uint8_t *codes[MOST_PLANES];
    size_t component[MOST_PLANES];
    float offsets[MOST_PLANES], scales[MOST_PLANES]; /* A value is offset + scale * code. */
} Atlas;

static void atlas_free(Atlas *atlas) {
    for (size_t k = 0; k < atlas->count; k++)
        free(atlas->codes[k]);
}

/* As RGB pixels. The last row and column fill the cell. */
static void cut_plane(const Block *block, size_t plane, Size cell, float *values) {
    for (size_t y = 0; y < cell.height; y++)
        for (size_t x = 0; x < cell.width; x++, values += 3)
            store3(values, plane_rgb(block_pixel(block, plane, min_size(x, block->size.width - 1),
                                                 min_size(y, block->size.height - 1)),
                                     0));
}

HOT_LOOP(void, quantise,
         (const float *values, size_t count, float offset, float scale, uint8_t *codes), values,
         count, offset, scale, codes) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint8_t)(int)clamp_f((values[i] - offset) / scale + 0.5f, 0, 255);
}

static bool add_plane(Context *ctx, Atlas *atlas, const float *values, float offset, float scale) {
    const size_t count = 3 * pixel_count(atlas->cell);
    uint8_t *codes = allocate(ctx, count, 1);
    if (!codes)
        return false;
    quantise(values, count, offset, scale, codes);
    atlas->offsets[atlas->count] = offset, atlas->scales[atlas->count] = scale;
    atlas->codes[atlas->count++] = codes;
    return true;
}

/* Leaves in `values` what the last plane lacks, once it has been through JPEG. */
static bool subtract_last(Context *ctx, const Atlas *atlas, float *values) {
    const size_t last = atlas->count - 1;
    size_t size;
    SCOPED_MEMORY uint8_t *file =
        jpeg_of_data(ctx, atlas->codes[last], atlas->cell, atlas->step, &size);
    SCOPED_IMAGE Image *seen = file ? image_decode(ctx, "a plane", (Bytes){file, size},
                                                   (Decoding){AS_DATA, .is_texture = true})
                                    : NULL;
    for (size_t i = 0; seen && i < 3 * pixel_count(atlas->cell); i++)
        values[i] -= atlas->offsets[last] + atlas->scales[last] * 255 * seen->pixels[i];
    return seen != NULL;
}

/* It takes at most `room` planes. Zero has a code of its own, if it is within the range. */
static bool add_component(Context *ctx, Atlas *atlas, size_t component, size_t room,
                          float *values) {
    float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < 3 * pixel_count(atlas->cell); i++)
        low = min_f(values[i], low), high = max_f(values[i], high);
    const float scale = max_f((high - low) / 254, CODE);
    const float offset = scale * (rintf((low + high) / 2 / scale - 127.5f));
    atlas->component[atlas->count] = component;
    return add_plane(ctx, atlas, values, offset, scale) &&
           (scale <= WIDEST_CODE * CODE || room == 1 ||
            (subtract_last(ctx, atlas, values) &&
             add_component(ctx, atlas, component, min_size(room - 1, 2), values)));
}

static size_t columns_of(const Atlas *atlas) { return (size_t)ceil(sqrt((double)atlas->count)); }

static json_t *atlas_jpeg(Context *ctx, const Atlas *atlas, size_t most_bytes) {
    const size_t columns = columns_of(atlas), row_bytes = 3 * (size_t)atlas->cell.width;
    const Size size = {(uint32_t)columns * atlas->cell.width,
                       (uint32_t)divide_up(atlas->count, columns) * atlas->cell.height};
    SCOPED_MEMORY uint8_t *codes = allocate(ctx, pixel_count(size), 3);
    if (!codes)
        return NULL;
    for (size_t k = 0; k < atlas->count; k++)
        for (size_t y = 0; y < atlas->cell.height; y++)
            memcpy(codes +
                       ((k / columns * atlas->cell.height + y) * columns + k % columns) * row_bytes,
                   atlas->codes[k] + y * row_bytes, row_bytes);
    for (unsigned step = atlas->step;; step = (unsigned)min_size(step + step / 3, COARSEST_STEP)) {
        size_t bytes;
        SCOPED_MEMORY uint8_t *file = jpeg_of_data(ctx, codes, size, step, &bytes);
        if (!file || bytes <= most_bytes || step == COARSEST_STEP)
            return file ? json_base64(file, bytes) : NULL;
    }
}

/* Deflated 16-bit multiples of each plane's step, with the low byte first. A weak plane has a long
 * step, so most of its mixes are tiny numbers. */
static json_t *mixes_of(Context *ctx, const Atlas *atlas, size_t planes, const Components *block,
                        float *steps, size_t *bytes) {
    const size_t lights = block->lights, whole = planes * lights * sizeof(int16_t);
    enum { LEVEL = 5 };
    SCOPED(compressor_free) Compressor *compressor = compressor_new(ctx, LEVEL);
    if (!compressor)
        return NULL;
    const size_t room = libdeflate_zlib_compress_bound(compressor, whole);
    SCOPED_MEMORY int16_t *mixes = allocate(ctx, planes * lights + 1, sizeof(int16_t));
    SCOPED_MEMORY uint8_t *deflated = allocate(ctx, room, 1);
    if (!mixes || !deflated)
        return NULL;
    for (size_t k = 0; k < planes; k++) {
        const float rms = plane_length(&block->planes, atlas->component[k]) /
                          sqrtf(3 * (float)pixel_count(block->planes.size));
        steps[k] = clamp_f(2 * MIX_ROUNDING / rms, 1.0f / INT16_MAX, 1);
        for (size_t light = 0; light < lights; light++)
            mixes[k * lights + light] =
                (int16_t)lrintf(*mix_of(block, atlas->component[k], light) / steps[k]);
    }
    *bytes = libdeflate_zlib_compress(compressor, mixes, whole, deflated, room);
    return json_base64(deflated, *bytes);
}

static unsigned step_of(AtlasOptions options) { return options.is_fine ? FINE_STEP : STEP; }

float least_component(AtlasOptions options) { return CODE * (float)step_of(options) / 20; }

json_t *block_as_atlas(Context *ctx, const Components *components, AtlasOptions options) {
    const Block *block = &components->planes;
    SCOPED(atlas_free)
    Atlas atlas = {{(uint32_t)round_up(block->size.width, JPEG_BLOCK),
                    (uint32_t)round_up(block->size.height, JPEG_BLOCK)},
                   step_of(options)};
    SCOPED_MEMORY float *values = allocate(ctx, pixel_count(atlas.cell), sizeof(float[3]));
    if (!values)
        return NULL;
    for (size_t k = 0; k < components->count; k++) {
        const size_t room = MOST_PLANES - OTHER_PLANES - atlas.count - (components->count - k - 1);
        cut_plane(block, k, atlas.cell, values);
        if (!add_component(ctx, &atlas, k, min_size(room, 3), values))
            return NULL;
    }
    const size_t planes = atlas.count;
    cut_plane(block, block->rows + ALPHA_PLANE, atlas.cell, values);
    if (!add_plane(ctx, &atlas, values, 0, 1 / 255.f))
        return NULL;
    cut_plane(block, block->rows + NORMAL_PLANE, atlas.cell, values);
    if (options.has_normals && !add_plane(ctx, &atlas, values, -1, 2 / 255.f))
        return NULL;
    float steps[MOST_PLANES];
    size_t taken = 0;
    json_auto_t *mixes = mixes_of(ctx, &atlas, planes, components, steps, &taken);
    json_t *chunk =
        mixes ? json_pack("{s:I,s:[ii],s:o,s:o,s:o,s:O,s:o}", "columns",
                          (json_int_t)columns_of(&atlas), "cell", atlas.cell.width,
                          atlas.cell.height, "offsets", json_floats(atlas.offsets, planes),
                          "scales", json_floats(atlas.scales, planes), "steps",
                          json_floats(steps, planes), "mixes", mixes, "jpeg",
                          atlas_jpeg(ctx, &atlas,
                                     options.most_bytes - min_size(taken, options.most_bytes / 2)))
              : NULL;
    if (!chunk)
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    return chunk;
}
