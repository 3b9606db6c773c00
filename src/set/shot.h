/* A panorama and where it was shot, in two parts that add up to it.
 *
 * Its glow is all radiance up to a ceiling of a few times the usual level. The subject's rays can
 * gather that without noise. Its glare is the rest: lamps and windows, which rays could miss. */
#pragma once

#include "image/image.h"

/* A square of 2^level texels a side, cut short at the right and bottom edges. */
typedef struct {
    Rgb glare;   /* Radiance times solid angle. */
    Vec2 centre; /* Of its glare, in texels. */
} Block;

typedef struct {
    Size size;
    Rgb *glow; /* Each block's mean. The fourth lane is its solid angle. */
    Block *blocks;
} Level;

enum { MOST_LEVELS = 16 };

typedef struct {
    Vec3 position;
    Image *panorama;
    float ceiling;
    double energy;
    float *row_angles; /* The solid angle of a texel in each row. */
    int top;           /* The coarsest level. Level 0 is the panorama, and has only a size here. */
    Level levels[MOST_LEVELS];
} Shot;

/* Copies the panorama. Free the shot even if this fails. */
bool shot_new(Context *ctx, const Image *panorama, Vec3 position, Shot *shot);
void shot_free(Shot *shot);

Block shot_block(const Shot *shot, int level, size_t x, size_t y);

/* The mean glow over about this solid angle around a direction. */
Rgb shot_glow(const Shot *shot, Vec3 direction, float solid_angle);
