/* A Gaussian blur that mirrors at the borders, and so keeps both the total and a flat picture. */
#pragma once

#include "image/image.h"

enum { WIDEST_BLUR = 64 };

/* Of an RGB image. `sigma` is in pixels, from 0 to WIDEST_BLUR. */
bool gaussian_blur(Context *ctx, Image *image, float sigma);
