/* Transfer curves, from a file's codes to linear light. */
#pragma once

#include "image/image.h"

typedef float CurveFunction(const void *curve, size_t channel, float code);

/* If `bits` is not 0, every colour value is one of that many bits' codes, from 0 to 1. */
bool image_apply_curve(Context *ctx, Image *image, int bits, CurveFunction *function,
                       const void *curve);
