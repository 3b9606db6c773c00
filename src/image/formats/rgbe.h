/* A Radiance file's pixels: three mantissas and one exponent, each a byte. */
#pragma once

#include "image/formats/reading.h"

#define HDR_IS_CUT_OFF "the HDR image is cut off"
#define HDR_IS_DAMAGED "the HDR image is damaged, or not RGBE with rows from the top"

/* `rows` is all that follows the header. */
Image *read_rgbe(ImageReading *reading, Bytes rows, Size size);
