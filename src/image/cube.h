/* A cross of a cube's faces, seen from inside. Programs disagree on how each face is turned or
 * mirrored, and on which face the arms meet at. Only one choice makes the seams match. */
#pragma once

#include "image/image.h"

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
