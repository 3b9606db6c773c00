/* ICC profiles, through Little CMS. */
#pragma once

#include "image/formats/reading.h"
#include "image/image.h"

/* Replaces the tags' curve and primaries by their profile's. A curve that has no name is applied
 * to the image, which has codes of `bits` bits, and so becomes CURVE_LINEAR. */
bool icc_interpret(ImageReading *reading, int bits, Image **image);

/* Always the same bytes, for free(). */
uint8_t *icc_srgb_profile(Context *ctx, uint32_t *size);

/* Transfer curves, from a file's codes to linear light. */

typedef float CurveFunction(const void *curve, size_t channel, float code);

/* If `bits` is not 0, every colour value is one of that many bits' codes, from 0 to 1. */
bool image_apply_curve(Context *ctx, Image *image, int bits, CurveFunction *function,
                       const void *curve);
