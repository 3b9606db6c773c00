/* Other pictures of all directions, as lat-long panoramas. docs/panoramas.md has their axes. */
#pragma once

#include "image/image.h"

#include <lumat/panorama.h>

/* It guesses a mapping that is not stated from the picture's shape, and says so. */
Image *unwrap(Context *ctx, const char *name, const Image *picture, const lumat_unwrap_opts *opts);
