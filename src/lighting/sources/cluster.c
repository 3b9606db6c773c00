#include "lighting/sources/cluster.h"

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
        const float share = sum3(lamp->irradiance) / max_f(sum3(mean->irradiance), 1e-38f);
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

/* The fourth lane of a direction holds its place along the axis. */
static int by_place(const void *a, const void *b) {
    const float first = ((const VirtualLamp *)a)->direction[3],
                second = ((const VirtualLamp *)b)->direction[3];
    return (first > second) - (first < second);
}

bool cut_evenly(Context *ctx, VirtualLamp *lamps, size_t count, uint32_t parts,
                VirtualLamps *clusters) {
    const Cluster cluster = cluster_of(lamps, count);
    if (parts == 1)
        return LIST_PUSH(ctx, clusters, cluster.mean);
    for (size_t i = 0; i < count; i++)
        lamps[i].direction[3] = dot(lamps[i].direction - cluster.centroid, cluster.axis);
    qsort(lamps, count, sizeof *lamps, by_place);

    /* The halves share the lamp that the median falls in. */
    size_t middle = 0;
    float left = sum3(cluster.mean.irradiance) / 2;
    for (; middle + 1 < count && left > sum3(lamps[middle].irradiance); middle++)
        left -= sum3(lamps[middle].irradiance);
    VirtualLamp shared = lamps[middle];
    const float share = clamp_f(left / sum3(shared.irradiance), 0.001f, 0.999f);
    lamps[middle].irradiance *= share, shared.irradiance *= 1 - share;
    if (!cut_evenly(ctx, lamps, middle + 1, parts / 2, clusters))
        return false;
    lamps[middle] = shared;
    return cut_evenly(ctx, lamps + middle, count - middle, parts / 2, clusters);
}

static bool is_one_row(const Cluster *row, const ClusterLimits *limits) {
    const float columns = (float)limits->columns;
    const float share = sum3(row->mean.irradiance) / limits->energy / columns,
                radius = sqrtf(row->mean.variance / columns);

    /* Of n even clusters each has the radius sqrt(2 / n). Halving overshoots by about 2.4. */
    return !(square(share) * radius > 2.4f * sqrtf(2 / limits->count) / square(limits->count));
}

/* `rows` is one of the clusters' lists. */
static bool add_rows(Context *ctx, VirtualLamp *lamps, size_t count, ClusterLimits limits,
                     Clusters *clusters, VirtualLamps *rows) {
    const Cluster row = cluster_of(lamps, count);
    if (limits.small_count > 0 && row.mean.variance < SMALL_VARIANCE && count > 1) {
        limits.count = limits.small_count, limits.small_count = 0;
        rows = is_one_row(&row, &limits) ? rows : &clusters->fine;
        if (rows == &clusters->fine && !LIST_PUSH(ctx, &clusters->small, row.mean))
            return false;
    }
    if (count == 1 || is_one_row(&row, &limits))
        return cut_evenly(ctx, lamps, count, limits.columns, rows);
    const size_t before = partition(lamps, count, &row);
    return add_rows(ctx, lamps, before, limits, clusters, rows) &&
           add_rows(ctx, lamps + before, count - before, limits, clusters, rows);
}

bool cluster_lamps(Context *ctx, VirtualLamp *lamps, size_t count, const ClusterLimits *limits,
                   Clusters *clusters) {
    return count == 0 || add_rows(ctx, lamps, count, *limits, clusters, &clusters->wide);
}

void clusters_free(Clusters *clusters) {
    free(clusters->wide.items);
    free(clusters->fine.items);
    free(clusters->small.items);
}
