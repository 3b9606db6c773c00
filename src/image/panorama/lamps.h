/* The suns, lamps and windows of a panorama: its patches that are far brighter than its mean. */
#pragma once

#include "image/image.h"

#include <lumat/lighting.h>

enum { MOST_PANORAMA_LAMPS = LUMAT_MOST_ENV_LAMPS };

/* A lamp's texels have this many times the mean radiance. */
enum { LAMP_BRIGHTNESS = 8 };

/* Where the lamps last were, so that each keeps its number while the subject moves. Start it
 * zeroed. */
typedef struct {
    Vec3 directions[MOST_PANORAMA_LAMPS];
    size_t count;
} LampTrack;

/* For each texel, its lamp's number from 1, or 0. It is for free(). New lamps are numbered from the
 * brightest. */
uint8_t *label_lamps(Context *ctx, const Image *panorama, LampTrack *track);
