/* The lamps of an environment that are small enough to shine from one direction. */
#pragma once

#include "lighting/environment.h"
#include "lighting/sources/panorama_lamps.h"
#include "lighting/sources/split.h"

/* Start it zeroed. */
typedef struct {
    bool is_known;
    uint64_t version;                         /* The environment's. */
    VirtualLamps texels[MOST_PANORAMA_LAMPS]; /* Of each sun. The others are empty. */
} Suns;

/* The environment must have a panorama or a set. */
bool suns_update(Context *ctx, LightingEnvironment *environment, Suns *suns);

/* Leaves it zeroed. */
void suns_free(Suns *suns);
