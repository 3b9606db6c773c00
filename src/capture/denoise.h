/* Takes the noise out of a picture of bounced light, and leaves the detail that stands above it. */
#pragma once

#include "integrator/gbuffer.h"
#include "integrator/splat_buffer.h"

/* `halves` has two sums for each pixel, from separate halves of the paths. Their difference
 * measures the noise. The result keeps the total, and is for free(). */
Rgb *denoise(Context *ctx, const SplatBuffer *halves, const GPixel *gbuffer, Size size);
