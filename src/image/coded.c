#include "image/coded.h"

#include "base/jobs/parallel.h"
#include "base/os/threads.h"

/* One block holds it all, so that image_free() serves. */
typedef struct {
    Image image, palette;
    float values[4 * PALETTE_SIZE + 1];
    uint8_t codes[];
} CodedImage;

Image *coded_image_new(Context *ctx, Size size, uint32_t channels) {
    CodedImage *own = check_size(ctx, size)
                          ? allocate(ctx, 1, sizeof(CodedImage) + pixel_count(size) * channels + 1)
                          : NULL;
    if (!own)
        return NULL;
    own->image = (Image){size, channels, .stamp = new_stamp(), own->codes, &own->palette};
    own->palette = (Image){{PALETTE_SIZE, 1}, channels, own->values};
    for (size_t code = 0; code < PALETTE_SIZE; code++)
        for (size_t c = 0; c < channels; c++)
            own->values[code * channels + c] = (float)code / (PALETTE_SIZE - 1);
    return &own->image;
}

static inline void look_up(const uint8_t *restrict codes, const float *restrict palette,
                           size_t pixels, size_t channels, float *restrict values) {
    for (size_t i = 0; i < pixels * channels; i += channels)
#pragma GCC unroll 4
        for (size_t c = 0; c < channels; c++)
            values[i + c] = palette[codes[i + c] * channels + c];
}

const float *image_run(const Image *image, size_t first, size_t count, float *room) {
    if (!image->codes)
        return image_pixel(image, first);
    if (image->channels == 3)
        look_up(image->codes + 3 * first, image->palette->pixels, count, 3, room);
    else
        look_up(image->codes + 4 * first, image->palette->pixels, count, 4, room);
    return room;
}

enum { PIXELS_IN_STEP = 1 << 18 };

typedef struct {
    const Image *coded;
    Image *floats;
} Expansion;

static bool expand_step(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const Expansion *own = job;
    const size_t first = step * PIXELS_IN_STEP;
    image_run(own->coded, first, min_size(PIXELS_IN_STEP, pixel_count(own->coded->size) - first),
              image_pixel(own->floats, first));
    return true;
}

Image *image_expanded(Context *ctx, const Image *coded) {
    SCOPED_IMAGE Image *image = image_new(ctx, coded->size, coded->channels);
    if (!image ||
        !parallel_for(ctx, NO_PROGRESS, divide_up(pixel_count(coded->size), PIXELS_IN_STEP),
                      expand_step, &(Expansion){coded, image}))
        return NULL;
    image->is_data = coded->is_data;
    return image_tagged(TAKE(image), coded->primaries);
}

bool image_expand(Context *ctx, Image **image) {
    if (!(*image)->codes)
        return true;
    SCOPED_IMAGE Image *coded = *image;
    return (*image = image_expanded(ctx, coded)) != NULL;
}
