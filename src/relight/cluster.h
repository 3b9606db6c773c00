/* Joins many lamps into as few as will cast the same shadows.
 *
 * A cluster is wrong where a shadow's edge cuts through it. The chance of that grows with its
 * radius, and the error with its share of the energy. So it is halved, across its longest axis,
 * until share^2 * radius is within a tolerance. */
#pragma once

#include "relight/split.h"

typedef struct {
    float energy;        /* Of all the light, of which the lamps may be a part. */
    float count;         /* About how many clusters an even sky would get. */
    float largest_share; /* However small the cluster is. */
} ClusterLimits;

/* Appends the clusters, with neighbours in the sky mostly neighbours in the list. It reorders the
 * lamps. */
bool cluster_lamps(Context *ctx, VirtualLamp *lamps, size_t count, const ClusterLimits *limits,
                   VirtualLamps *clusters);
