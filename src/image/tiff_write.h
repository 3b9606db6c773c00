/* Writes 16-bit TIFF, through libtiff. */
#pragma once

#include "image/codec.h"

bool encode_tiff(Context *ctx, const Image *image, Encoding encoding, FILE *stream);
