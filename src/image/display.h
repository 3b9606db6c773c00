/* Pictures for a screen, quickly enough for every frame. */
#pragma once

#include "image/image.h"

/* Opaque sRGB bytes, within one code of the exact curve. */
bool image_display(Context *ctx, const Image *image, float exposure, uint8_t *rgba);
