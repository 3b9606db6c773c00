/* Other pictures of all directions, as lat-long panoramas. docs/lighting.md has their axes. */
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

/* A cross of a cube's faces, seen from inside. Programs disagree on how each face is turned or
 * mirrored, and on which face the arms meet at. Only one choice makes the seams match. */

enum { CUBE_FACES = 6 };

typedef struct {
    Size cells;               /* 4 by 3, or 3 by 4. */
    Vec2 corners[CUBE_FACES]; /* Of each face's cell: +X, -X, +Y, -Y, +Z and -Z. */
    int turns[CUBE_FACES];    /* Bits: mirror across, mirror down, and then swap those axes. */
    bool is_unusual;
} Cross;

/* Whether it has the shape of a cross, and nothing in the cells outside one. */
bool looks_like_cross(const Image *picture);

/* The picture must be 4:3 or 3:4. +Z is the face where the arms meet. */
Cross read_cross(const Image *picture);

/* From 0 to 1 across and down the picture. */
Vec2 cross_place(const Cross *cross, Vec3 direction);

/* `turn` is in revolutions. */
Image *resize_latlong(Context *ctx, const Image *picture, Size size, double turn);
