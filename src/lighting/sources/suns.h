/* A panorama's lamps that are small enough to shine from one direction. */
#pragma once

#include "image/panorama/lamps.h"
#include "lighting/environment.h"
#include "lighting/sources/sky_lamps.h"

/* Start it zeroed. */
typedef struct {
    uint64_t stamp;                          /* The environment's. */
    VirtualLamps parts[MOST_PANORAMA_LAMPS]; /* Of each sun. The others are empty. */
} Suns;

/* The environment must have a panorama or a set. */
bool suns_update(Context *ctx, const LightingEnvironment *environment, Localized *kept, Suns *suns);

/* Leaves it zeroed. */
void suns_free(Suns *suns);
