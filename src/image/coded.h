/* Images that keep a file's 8-bit codes, in a quarter of the memory that floats take.
 *
 * The palette is an image with a pixel for each code, so whatever treats each channel alone can be
 * done to it instead. A reader gets a coded image only by asking for one, as textures and series of
 * photographs do. */
#pragma once

#include "image/image.h"

enum { PALETTE_SIZE = 256 };

/* Its palette runs evenly from 0 to 1. One byte past the last code is readable. */
Image *coded_image_new(Context *ctx, Size size, uint32_t channels);

/* A copy in floats. */
Image *image_expanded(Context *ctx, const Image *coded);

/* Replaces an image by that copy, if it is coded. */
bool image_expand(Context *ctx, Image **image);

/* The floats that an image's values come from. */
static inline Image *values_of(const Image *image) {
    return image->codes ? image->palette : (Image *)image;
}

/* These read an image of either kind, as image_binned() does. */

/* The floats of some pixels in a row: the image's own, or else ones that are put in `room`. */
const float *image_run(const Image *image, size_t first, size_t count, float *room);

static inline float image_value(const Image *image, size_t pixel, size_t channel) {
    const size_t index = image->codes ? image->codes[pixel * image->channels + channel] : pixel;
    return image_pixel(values_of(image), index)[channel];
}

static inline Rgb image_colour(const Image *image, size_t pixel) {
    return (Rgb){image_value(image, pixel, 0), image_value(image, pixel, 1),
                 image_value(image, pixel, 2)};
}
