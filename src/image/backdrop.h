/* A panorama behind a picture. */
#pragma once

#include "base/pinhole.h"
#include "image/image.h"

/* Fills in what the alpha of `picture` leaves open, as `camera` sees the turned panorama.
 * `result` is opaque, and may be the picture itself. They may be of any one size. */
bool backdrop_fill(Context *ctx, const Image *picture, const Pinhole *camera, const Image *panorama,
                   float rotate, Image *result);

/* The same, as a new RGB image. */
Image *panorama_behind(Context *ctx, const Image *picture, const Pinhole *camera,
                       const Image *panorama, float rotate);
