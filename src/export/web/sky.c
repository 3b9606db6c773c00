#include "export/web/page.h"

#include "image/formats/codec.h"
#include "image/panorama/panorama.h"
#include "image/srgb.h"

static const Size LARGEST_PICTURE = {1024, 512};
enum { JPEG_STEP = 6, LEAST_ROWS = 28 };

typedef struct {
    float direction[3], irradiance[3];
} Lamp;

/* One for each cell of a grid, where its light is centred. Hats are linear, so that is nearly
 * exact. */
static json_t *lamps_of(Context *ctx, const Image *panorama, size_t dome_lights) {
    const Size size = panorama->size;
    const size_t rows = (size_t)fmax(LEAST_ROWS, 2 * sqrt((double)dome_lights)),
                 count = 2 * rows * rows;
    SCOPED_MEMORY double(*sums)[6] = allocate(ctx, count, sizeof *sums);
    SCOPED_MEMORY Lamp *lamps = allocate(ctx, count, sizeof(Lamp));
    if (!sums || !lamps)
        return NULL;
    for (size_t i = 0; i < pixel_count(size); i++) {
        const size_t row = i / size.width * rows / size.height,
                     column = i % size.width * 2 * rows / size.width;
        const Rgb E = texel_irradiance(panorama, i);
        const Vec3 flow = sum3(E) * texel_direction(size, i);
        for (int c = 0; c < 3; c++)
            sums[row * 2 * rows + column][c] += flow[c],
                sums[row * 2 * rows + column][3 + c] += E[c];
    }
    for (size_t k = 0; k < count; k++)
        for (int c = 0; c < 3; c++) {
            lamps[k].direction[c] =
                (float)(sums[k][c] / fmax(sums[k][3] + sums[k][4] + sums[k][5], 1e-300));
            lamps[k].irradiance[c] = (float)sums[k][3 + c];
        }
    return json_base64(lamps, count * sizeof(Lamp));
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
    SCOPED_IMAGE Image *fitted = image_resample(ctx, panorama, LARGEST_PICTURE, false);
    const bool is_large = panorama->size.width > LARGEST_PICTURE.width ||
                          panorama->size.height > LARGEST_PICTURE.height;
    json_auto_t *lamps = fitted ? lamps_of(ctx, is_large ? panorama : fitted, dome_lights) : NULL;
    SCOPED_IMAGE Image *small =
        is_large ? TAKE(fitted) : image_resample(ctx, panorama, panorama->size, false);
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
