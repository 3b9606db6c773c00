/* The suns, lamps and windows of a panorama: its patches that are far brighter than its mean. */
#pragma once

#include "image/image.h"
#include "lighting/environment.h"
#include "lighting/sources/sky_lamps.h"

enum { MOST_PANORAMA_LAMPS = 8 };

/* Where the lamps last were, so that each keeps its number while the subject moves. Start it
 * zeroed. */
typedef struct {
    Vec3 directions[MOST_PANORAMA_LAMPS];
    size_t count;
} LampTrack;

/* For each texel, its lamp's number from 1, or 0. It is for free(). New lamps are numbered from the
 * brightest. */
uint8_t *label_lamps(Context *ctx, const Image *panorama, LampTrack *track);

/* Those that are small enough to shine from one direction. Start it zeroed. */
typedef struct {
    uint64_t stamp;                          /* The environment's. */
    VirtualLamps parts[MOST_PANORAMA_LAMPS]; /* Of each sun. The others are empty. */
} Suns;

/* The environment must have a panorama or a set. */
bool suns_update(Context *ctx, const LightingEnvironment *environment, Localized *kept, Suns *suns);

/* Leaves it zeroed. */
void suns_free(Suns *suns);
