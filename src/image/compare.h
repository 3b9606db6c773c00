/* How far an image is from a reference. */
#pragma once

#include "image/image.h"

/* Fills `psnr` and `energy`. With `covered`, only pixels where the reference has alpha count. */
bool image_compare(Context *ctx, const Image *image, const Image *reference, bool covered,
                   lumat_comparison *result);

/* |image - reference|, for images of one size. */
Image *image_difference(Context *ctx, const Image *image, const Image *reference);

/* The value that `fraction` of `values` lie below, interpolated. Reorders them. */
float percentile(float *values, size_t count, double fraction);

/* The 99th percentile of its values, or its largest if that is not positive. NaN on failure. */
float image_white(Context *ctx, const Image *image);
