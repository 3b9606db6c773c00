/* Float images in linear RGB, with premultiplied alpha if they have four channels. */
#pragma once

#include "base/memory.h"
#include "image/primaries.h"

#include <lumat/image.h>

typedef struct lumat_image Image;

struct lumat_image {
    Size size;
    uint32_t channels;
    float *pixels; /* They start a cache line. One more float follows them, for load_padded(). */
    Primaries primaries; /* If unstated, they are those of whatever the image is used with. */
    bool is_data;        /* A slide or a data pass, which is never converted or tagged. */

    uint64_t stamp; /* No other image has it. */

    /* Only of a coded image, as image/coded.h describes it. Its `pixels` is NULL. */
    uint8_t *codes;
    Image *palette;

    bool is_binned; /* It was read at less than its file's size. */

    /* Of a photograph that has just been read. Each is 0 if it is unknown. */
    float focal_length; /* In pixels. */
    float clips_at;     /* The value at which its codes or its sensor saturate. */
};

/* A photograph's horizontal field of view in degrees, or 0 if it is unknown. */
static inline double image_fov(const Image *image) {
    return image->focal_length > 0
               ? 2 * atan(image->size.width / (2.0 * image->focal_length)) / radians(1)
               : 0;
}

Image *image_new(Context *ctx, Size size, uint32_t channels);
Image *image_filled(Context *ctx, Size size, Rgb colour);
void image_free(Image *image);

void image_release(Image **image);
#define SCOPED_IMAGE SCOPED(image_release)

/* An RGB copy at another size, resampled by area. Alpha comes along if `keep_alpha` is set. */
Image *image_resample(Context *ctx, const Image *image, Size size, bool keep_alpha);

/* A copy of a rectangle within it, with its first `channels`. */
Image *image_crop(Context *ctx, const Image *image, lumat_rect rect, uint32_t channels);

/* Rows of floats, `stride` apart. */
typedef struct {
    float *values;
    Size size;
    size_t stride;
} Raster;

/* Each pixel of `to` becomes the mean of `bin` by `bin` of `from`. Past the edge, the last row and
 * column repeat. */
static inline void bin_raster(Raster from, size_t channels, size_t bin, Raster to) {
    const float share = 1 / square((float)bin);
    for (size_t y = 0; y < to.size.height; y++)
        for (size_t x = 0; x < to.size.width; x++) {
            float sums[4] = {0};
            for (size_t v = y * bin; v < (y + 1) * bin; v++)
                for (size_t u = x * bin; u < (x + 1) * bin; u++)
                    for (size_t c = 0; c < channels; c++)
                        sums[c] +=
                            share * from.values[min_size(v, from.size.height - 1) * from.stride +
                                                min_size(u, from.size.width - 1) * channels + c];
            for (size_t c = 0; c < channels; c++)
                to.values[y * to.stride + x * channels + c] = sums[c];
        }
}

static inline Size halved_size(Size size) {
    return (Size){(size.width + 1) / 2, (size.height + 1) / 2};
}

/* The means of the whole bins in a rectangle within it. */
Image *image_binned(Context *ctx, const Image *image, lumat_rect rect, uint32_t bin);

/* Its own, or else the working space's. */
static inline Primaries image_primaries(const Context *ctx, const Image *image) {
    return stated_or(image->primaries, working_space(ctx));
}

/* These state an image's primaries, and return it. It may be NULL. */
Image *image_tagged(Image *image, Primaries primaries);
Image *image_converted(Image *image, Primaries from, Primaries to);

/* An RGB copy at this size, and in these primaries. */
Image *image_fitted(Context *ctx, const Image *image, Size size, Primaries primaries);

/* result = subject + (1 - alpha) shadow behind. `shadow` may be NULL, and `result` any of the
 * others. */
void image_put_over(const Image *subject, const Image *shadow, const Image *behind, Image *result);

/* A projector's pattern as RGB at its size. NULL gives white. */
Image *image_as_pattern(Context *ctx, const Image *pattern, Size size);

static inline float *image_pixel(const Image *image, size_t index) {
    return image->pixels + index * image->channels;
}
static inline Rgb image_rgb(const Image *image, size_t index) {
    return load3(image_pixel(image, index));
}
static inline Rgb image_rgb_at(const Image *image, int x, int y) {
    return image_rgb(image, (size_t)y * image->size.width + (size_t)x);
}
static inline float image_alpha(const Image *image, size_t index) {
    return image->channels == 4 ? image_pixel(image, index)[3] : 1;
}
static inline void image_add(Image *image, size_t index, Rgb value) {
    store3(image_pixel(image, index), image_rgb(image, index) + value);
}

/* A Gaussian blur that mirrors at the borders, and so keeps both the total and a flat picture. */

enum { WIDEST_BLUR = 64 };

/* Of an RGB image. `sigma` is in pixels, from 0 to WIDEST_BLUR. */
bool gaussian_blur(Context *ctx, Image *image, float sigma);
