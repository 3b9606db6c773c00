/* A surface's height, from its normals. */
#pragma once

#include "image/image.h"

/* Grey, toward the camera, in the units of `pixel_width`. The lowest point is at 0, and so is any
 * pixel that has no normal. */
Image *integrate_normals(Context *ctx, const Image *normals, float pixel_width);

/* The image whose sRGB codes run from 0 at the lowest point to 1 at the highest. */
Image *height_map(Context *ctx, const Image *heights);
