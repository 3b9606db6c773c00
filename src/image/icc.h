/* ICC profiles, through Little CMS. */
#pragma once

#include "image/reading.h"

/* Replaces the tags' curve and primaries by their profile's. A curve that has no name is applied
 * to the image, which has codes of `bits` bits, and so becomes CURVE_LINEAR. */
bool icc_interpret(ImageReading *reading, int bits, Image *image);

/* Always the same bytes, for free(). */
uint8_t *icc_srgb_profile(Context *ctx, uint32_t *size);
