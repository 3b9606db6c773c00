#include "relight/cluster.h"

typedef struct {
    VirtualLamp mean;
    Vec3 centroid, axis;
} Cluster;

/* By power iteration on the covariance, whose rows these are. */
static Vec3 longest_axis(const Frame *covariance) {
    const Vec3 variances = {covariance->s[X], covariance->t[Y], covariance->n[Z]};
    const float most = largest(variances);
    Vec3 axis = variances[X] == most   ? covariance->s
                : variances[Y] == most ? covariance->t
                                       : covariance->n;
    for (int round = 0; round < 4 && most > 1e-18f; round++)
        axis = to_local(covariance, axis / largest(abs3(axis)));
    return axis;
}

static Cluster cluster_of(const VirtualLamp *lamps, size_t count) {
    Cluster cluster = {0};
    VirtualLamp *mean = &cluster.mean;
    for (size_t i = 0; i < count; i++)
        mean->irradiance += lamps[i].irradiance;
    Frame covariance = {0};
    Vec3 shift = BLACK; /* From the first lamp, which keeps a tight cluster's digits. */
    for (const VirtualLamp *lamp = lamps; lamp < lamps + count; lamp++) {
        const float share = sum3(lamp->irradiance) / sum3(mean->irradiance);
        const Vec3 d = lamp->direction - lamps->direction;
        shift += share * d;
        covariance.s += share * d[X] * d, covariance.t += share * d[Y] * d,
            covariance.n += share * d[Z] * d;
        mean->normal += share * lamp->normal, mean->nearness += share * lamp->nearness;
        mean->spacing += share * lamp->spacing, mean->variance += share * lamp->variance;
    }
    covariance.s -= shift[X] * shift, covariance.t -= shift[Y] * shift,
        covariance.n -= shift[Z] * shift;
    mean->variance += max_f(covariance.s[X] + covariance.t[Y] + covariance.n[Z], 0);
    cluster.centroid = lamps->direction + shift;
    cluster.axis = longest_axis(&covariance);
    mean->direction =
        length(cluster.centroid) > 1e-3f ? normalize(cluster.centroid) : lamps->direction;
    return cluster;
}

/* Puts those before the centroid first, and returns how many they are. */
static size_t partition(VirtualLamp *lamps, size_t count, const Cluster *cluster) {
    size_t before = 0;
    for (size_t i = 0; i < count; i++)
        if (dot(lamps[i].direction - cluster->centroid, cluster->axis) < 0) {
            const VirtualLamp lamp = lamps[i];
            lamps[i] = lamps[before], lamps[before++] = lamp;
        }
    return before > 0 && before < count ? before : count / 2;
}

bool cluster_lamps(Context *ctx, VirtualLamp *lamps, size_t count, const ClusterLimits *limits,
                   VirtualLamps *clusters) {
    if (count == 0)
        return true;
    const Cluster cluster = cluster_of(lamps, count);
    const float share = sum3(cluster.mean.irradiance) / limits->energy;

    /* Of n even clusters each has the radius sqrt(2 / n). Halving overshoots by about 2.4. */
    const float tolerance = 2.4f * sqrtf(2 / limits->count) / square(limits->count);
    if (count == 1 || (share <= limits->largest_share &&
                       square(share) * sqrtf(cluster.mean.variance) <= tolerance))
        return LIST_PUSH(ctx, clusters, cluster.mean);
    const size_t before = partition(lamps, count, &cluster);
    return cluster_lamps(ctx, lamps, before, limits, clusters) &&
           cluster_lamps(ctx, lamps + before, count - before, limits, clusters);
}
