/* An environment, made ready for the fine dome: its small, strong sources, and cells for the rest.
 * It is kept for as long as only the rotation changes. */
#pragma once

#include "lighting/distant_lamp.h"
#include "lighting/environment.h"
#include "lighting/sources/sky_cells.h"

/* Its parts have equal energy. Each half of the list is a half of the source, and so on down. */
typedef struct {
    VirtualLamp whole;
    Vec3 parts[SPOT_PARTS];
} SmallSource;

bool small_source_of_lamp(Context *ctx, const DistantLamp *lamp, SmallSource *source);

/* Start it zeroed. */
typedef struct {
    SkyCells cells;
    LIST(SmallSource) sources;
    uint64_t stamp; /* The environment's. */
} FineSky;

/* The environment must have a panorama or a set. Its labels are not looked at. */
bool fine_sky_update(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                     FineSky *sky);

/* Leaves it zeroed. */
void fine_sky_free(FineSky *sky);
