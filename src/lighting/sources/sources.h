/* An environment, made ready for tracing. It is kept for as long as only the rotation changes. */
#pragma once

#include "lighting/environment.h"
#include "lighting/sources/cluster.h"
#include "trace/stage/first_hits.h"

/* How finely a frame is traced, and what it leaves to the dome. */
typedef struct {
    uint32_t paths[PIXEL_KINDS];
    uint32_t even_lamps; /* About how many lamps an even sky would take. */
    uint32_t exit_lamps; /* The most for the end of one walk. */
    uint32_t dome_lights;
    DimLimits dim;
    Size localized; /* The most, for a set's panorama. */
} TracingQuality;

/* Plain pixels scout small sources, and so can afford more lamps for them. */
static inline ClusterLimits cluster_limits(const TracingQuality *quality, PixelKind kind,
                                           float energy) {
    const float lamps = (float)quality->even_lamps, paths = (float)quality->paths[kind];
    return (ClusterLimits){energy, lamps, quality->paths[kind],
                           kind == PIXEL_PLAIN ? min_f(2 * lamps, 50 * paths) : 0};
}

/* Start it zeroed. */
typedef struct {
    const Image *panorama; /* NULL until it is made. */
    SkyLamps sky;
    Clusters clusters[PIXEL_KINDS]; /* Of the bright layer, and of both layers. */

    /* What it was made from. */
    Image *localized; /* Its own copy of the panorama, if it needs one. */
    uint64_t stamp;
    TracingQuality quality;
    double scale;
} Sources;

/* The environment must have a panorama or a set. `scale` is the Lighting's. */
bool sources_update(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                    const TracingQuality *quality, double scale, Sources *sources);

/* Leaves it zeroed. */
void sources_free(Sources *sources);
