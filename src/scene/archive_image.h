/* A stored scene's images. Most were 8-bit files, so a channel is kept as a palette of its distinct
 * floats and each pixel's place in it. */
#pragma once

#include "image/image.h"
#include "scene/archive_fields.h"

void put_image(Packer *out, const Image *image);

/* NULL on failure. */
Image *take_image(Unpacker *in);
