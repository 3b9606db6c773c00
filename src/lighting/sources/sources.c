#include "lighting/sources/sources.h"

#include "lighting/set/view.h"

void sources_free(Sources *sources) {
    split_free(&sources->split);
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++)
        clusters_free(&sources->clusters[kind]);
    image_free(sources->localized);
    *sources = (Sources){0};
}

/* A texel at a lamp's edge may look past it at a far wall, so the nearest of several rays counts.
 */
static void place_on_set(const View *view, float texel, double scale, VirtualLamp *lamp) {
    enum { RAYS = 5 };
    static const Vec2 OFFSETS[RAYS] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const Frame frame = frame_around(lamp->direction);
    ProxyHit hits[PACKET_RAYS];
    for (size_t k = 0; k < RAYS; k++)
        hits[k].direction =
            normalize(to_world(&frame, (Vec3){OFFSETS[k].x * texel, OFFSETS[k].y * texel, 1}));
    proxy_intersect(&view->set->proxy, view->position, hits, first_rays(RAYS));
    const ProxyHit *hit = hits;
    for (size_t k = 1; k < RAYS; k++)
        hit = hits[k].distance < 0.8f * hit->distance ? &hits[k] : hit;
    if (is_sky(hit) || !(hit_jacobian(hit) > 0))
        return;
    lamp->nearness = (float)fmin(scale / hit->distance, 1e12);
    lamp->normal = hit->normal;
}

static bool place_lamps(Context *ctx, const LightingEnvironment *environment, Sources *sources) {
    View view;
    if (!view_new(ctx, environment->set, environment->at, &view))
        return false;
    const float texel = PI / (float)sources->panorama->size.height;
    const VirtualLamps *hard = &sources->split.hard;
    for (size_t i = 0; i < hard->count; i++)
        place_on_set(&view, texel, sources->scale, &hard->items[i]);
    return true;
}

/* Clustering spoils its lamps, so it takes a copy. */
static bool cluster_copy(Context *ctx, Sources *sources, PixelKind kind,
                         const ClusterLimits *limits) {
    const Split *split = &sources->split;
    VirtualLamps lamps = {0};
    const bool ok =
        LIST_APPEND(ctx, &lamps, split->hard.items, split->hard.count) &&
        (kind == PIXEL_PLAIN || LIST_APPEND(ctx, &lamps, split->soft.items, split->soft.count)) &&
        cluster_lamps(ctx, lamps.items, lamps.count, limits, &sources->clusters[kind]);
    free(lamps.items);
    return ok;
}

/* A sun sets the picture's white, so the sky beside it can do with fewer lamps. */
static bool find_clusters(Context *ctx, Sources *sources, PixelKind kind) {
    Clusters *clusters = &sources->clusters[kind];
    ClusterLimits limits = cluster_limits(&sources->quality, kind, sources->split.energy);
    if (!cluster_copy(ctx, sources, kind, &limits))
        return false;
    float sun = 0;
    for (size_t i = 0; i < clusters->small.count; i++)
        sun += sum3(clusters->small.items[i].irradiance) / limits.energy;
    const float fewer = max_f(limits.count / (1 + 1.5f * sun), limits.small_count / 2);
    if (!(fewer < limits.count))
        return true;
    limits.count = fewer;
    clusters->wide.count = clusters->fine.count = clusters->small.count = 0;
    return cluster_copy(ctx, sources, kind, &limits);
}

/* The environment may replace its own picture of a set at any time. */
static bool find_panorama(Context *ctx, LightingEnvironment *environment, Sources *sources) {
    const Size size = environment_size_within(environment, sources->quality.localized);
    const Image *seen = environment_panorama(ctx, environment, size, false);
    if (seen && (environment->set || environment->labels))
        seen = sources->localized = image_resample(ctx, seen, seen->size, false);
    for (size_t i = 0; seen && environment->labels && i < pixel_count(seen->size); i++)
        if (environment->labels[i] != environment->label)
            store3(image_pixel(sources->localized, i), BLACK);
    sources->panorama = seen;
    return seen != NULL;
}

static bool same_quality(const TracingQuality *a, const TracingQuality *b) {
    return a->paths[PIXEL_PLAIN] == b->paths[PIXEL_PLAIN] && a->even_lamps == b->even_lamps &&
           a->dome_lights == b->dome_lights && a->soft.energy == b->soft.energy &&
           a->soft.radiance == b->soft.radiance;
}

bool sources_update(Context *ctx, LightingEnvironment *environment, const TracingQuality *quality,
                    double scale, Sources *sources) {
    if (sources->panorama && sources->version == environment->version && sources->scale == scale &&
        same_quality(&sources->quality, quality))
        return true;
    sources_free(sources);
    *sources = (Sources){.version = environment->version, .quality = *quality, .scale = scale};
    const bool ok = find_panorama(ctx, environment, sources) &&
                    split_panorama(ctx, sources->panorama,
                                   find_clamp_threshold(sources->panorama, quality->soft),
                                   quality->dome_lights, &sources->split) &&
                    (scale == 0 || !environment->set || place_lamps(ctx, environment, sources)) &&
                    find_clusters(ctx, sources, PIXEL_PLAIN) &&
                    find_clusters(ctx, sources, PIXEL_GLOSSY);
    if (!ok)
        sources_free(sources);
    return ok;
}
