/* The eight ways in which EXIF and TIFF say that a picture is stored. 1 is upright, and 2 to 8 are
 * the other mirrorings and quarter turns. */
#pragma once

#include "base/context.h"

static inline Size upright_size(Size stored, int orientation) {
    return orientation >= 5 ? (Size){stored.height, stored.width} : stored;
}

/* The index in the upright picture of the stored pixel (x, y). */
static inline size_t upright_index(Size stored, int orientation, size_t x, size_t y) {
    const Size size = upright_size(stored, orientation);
    const size_t a = orientation >= 5 ? y : x, b = orientation >= 5 ? x : y;
    const bool flip_x = orientation % 4 >= 2, flip_y = (orientation + 1) % 4 < 2;
    return (flip_y ? size.height - 1 - b : b) * size.width + (flip_x ? size.width - 1 - a : a);
}
