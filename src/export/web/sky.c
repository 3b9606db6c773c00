#include "export/web/page.h"

#include "image/formats/codec.h"
#include "image/srgb.h"
#include "lighting/sources/sky_cells.h"

static const Size LARGEST_PICTURE = {1024, 512};
enum { JPEG_STEP = 6, LEAST_ROWS = 28, MOST_ROWS = 52 };

typedef struct {
    float direction[3], irradiance[3];
} Lamp;

static json_t *lamps_of(Context *ctx, const Image *panorama, size_t dome_lights) {
    const int rows = clamp_i((int)(2 * sqrt((double)dome_lights)), LEAST_ROWS, MOST_ROWS);
    SCOPED(sky_cells_free) SkyCells cells = {0};
    if (!sky_cells_new(ctx, panorama, (uint32_t)rows, &cells))
        return NULL;
    const size_t count = pixel_count(cells.size);
    SCOPED_MEMORY Lamp *lamps = allocate(ctx, count, sizeof(Lamp));
    for (size_t k = 0; lamps && k < count; k++)
        store3(lamps[k].direction, cells.lamps[k].direction),
            store3(lamps[k].irradiance, cells.lamps[k].irradiance);
    return lamps ? json_base64(lamps, count * sizeof(Lamp)) : NULL;
}

/* sRGB codes of Rec.709, up to `white`. */
static json_t *picture_of(Context *ctx, Image *small, float white) {
    const size_t count = 3 * pixel_count(small->size);
    SCOPED_MEMORY uint8_t *codes = allocate(ctx, count, 1);
    for (size_t i = 0; codes && i < count; i++)
        codes[i] = unit_to_byte(linear_to_srgb(small->pixels[i] / white));
    size_t size;
    SCOPED_MEMORY uint8_t *file =
        codes ? jpeg_of_data(ctx, codes, small->size, JPEG_STEP, &size) : NULL;
    return file ? json_base64(file, size) : NULL;
}

bool write_panorama(Context *ctx, const Image *panorama, size_t dome_lights, float exposure,
                    size_t number, Chunks *chunks) {
    const bool is_large = panorama->size.width > LARGEST_PICTURE.width ||
                          panorama->size.height > LARGEST_PICTURE.height;
    json_auto_t *lamps = lamps_of(ctx, panorama, dome_lights);
    SCOPED_IMAGE Image *small =
        image_resample(ctx, panorama, is_large ? LARGEST_PICTURE : panorama->size, false);
    if (!small)
        return false;
    image_converted(small, image_primaries(ctx, panorama), REC709);
    const float white = 2 * exp2f(-clamp_f(exposure, -30, 30));
    json_auto_t *chunk = json_pack("{s:O,s:f,s:o}", "lamps", lamps, "white", white, "jpeg",
                                   picture_of(ctx, small, white));
    char name[32];
    snprintf(name, sizeof name, "panorama-%zu", number);
    return chunk ? chunk_write(ctx, chunks, name, chunk)
                 : fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
}
