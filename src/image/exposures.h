/* One picture from several exposures of a still scene. */
#pragma once

#include "image/image.h"

/* By their EXIF settings. It is as bright as the middle exposure, and in the working space. */
Image *merge_exposures(Context *ctx, const char *const *paths, size_t count);
