/* Pictures for a screen, quickly enough for every frame. */
#pragma once

#include "image/image.h"

/* Opaque bytes, within one code of screen_codes(). */
bool image_display(Context *ctx, const Image *image, float exposure, uint8_t *rgba);
