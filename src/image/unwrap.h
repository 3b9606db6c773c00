/* Other pictures of all directions, as lat-long panoramas. docs/panoramas.md has their axes. */
#pragma once

#include "image/image.h"

#include <lumat/panorama.h>

/* A mirror ball in a photograph, in its pixels. */
typedef struct {
    Vec2 centre;
    float radius;       /* Away from the camera's axis, this is the outline's shorter half-axis. */
    float focal_length; /* 0 if the camera is far away. */
} MirrorBall;

/* Chooses a mapping that is not stated, and says so. It refuses a picture of the wrong shape. */
bool settle_mapping(Context *ctx, const char *name, const Image *picture, lumat_unwrap_opts *opts);

static inline bool is_nearly_square(Size size) {
    return fabs((double)size.width / size.height - 1) <= 0.05;
}

/* The mapping has been settled. `ball` counts only for a mirror ball. */
Image *unwrap(Context *ctx, const char *name, const Image *picture, const lumat_unwrap_opts *opts,
              MirrorBall ball);
