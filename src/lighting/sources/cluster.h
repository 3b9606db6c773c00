/* Joins many lamps into as few as will cast the same shadows.
 *
 * A cluster is wrong where a shadow's edge cuts through it. The chance of that grows with its
 * radius, and the error with its share of the energy. So lamps are halved, across their
 * longest axis, until share^2 * radius would be within a tolerance.
 *
 * They end as rows of a LightTable. A row's clusters have equal energy, so that all of a pixel's
 * paths count alike for every part of the sky. */
#pragma once

#include "lighting/sources/sky_lamps.h"

typedef struct {
    float energy;      /* Of all the light, of which the lamps may be a part. */
    float count;       /* About how many clusters an even sky would get. */
    uint32_t columns;  /* A power of 2. */
    float small_count; /* Takes the place of `count` for small sources. With 0, none is small. */
} ClusterLimits;

/* A small source has directions of at most this variance. */
#define SMALL_VARIANCE (0.02f * 0.02f)

/* Start it zeroed. The first two are whole rows. */
typedef struct {
    VirtualLamps wide;
    VirtualLamps fine;  /* The parts of the small sources. */
    VirtualLamps small; /* One lamp for each of those. */
} Clusters;

void clusters_free(Clusters *clusters);

/* Appends to the clusters. It spoils the lamps. */
bool cluster_lamps(Context *ctx, VirtualLamp *lamps, size_t count, const ClusterLimits *limits,
                   Clusters *clusters);

/* Appends `parts` clusters of equal energy, by halving again and again. It spoils the lamps. */
bool cut_evenly(Context *ctx, VirtualLamp *lamps, size_t count, uint32_t parts,
                VirtualLamps *clusters);
