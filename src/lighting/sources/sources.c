#include "lighting/sources/sources.h"

#include "image/panorama/panorama.h"
#include "lighting/set/view.h"

void sources_free(Sources *sources) {
    sky_lamps_free(&sources->sky);
    for (size_t kind = 0; kind < PIXEL_KINDS; kind++)
        clusters_free(&sources->clusters[kind]);
    image_free(sources->localized);
    *sources = (Sources){0};
}

static bool place_lamps(Context *ctx, const LightingEnvironment *environment, Sources *sources) {
    View view;
    if (!view_new(ctx, environment->set, environment->at, &view))
        return false;
    const float texel = PI / (float)sources->panorama->size.height;
    const VirtualLamps *bright = &sources->sky.bright;
    for (size_t i = 0; i < bright->count; i++)
        place_on_set(&view, texel, sources->scale, &bright->items[i]);
    return true;
}

/* Clustering spoils its lamps, so it takes a copy. */
static bool cluster_copy(Context *ctx, Sources *sources, PixelKind kind,
                         const ClusterLimits *limits) {
    const SkyLamps *sky = &sources->sky;
    VirtualLamps lamps = {0};
    const bool ok =
        LIST_APPEND(ctx, &lamps, sky->bright.items, sky->bright.count) &&
        (kind == PIXEL_PLAIN || LIST_APPEND(ctx, &lamps, sky->dim.items, sky->dim.count)) &&
        cluster_lamps(ctx, lamps.items, lamps.count, limits, &sources->clusters[kind]);
    free(lamps.items);
    return ok;
}

/* A sun sets the picture's white, so the sky beside it can do with fewer lamps. */
static bool find_clusters(Context *ctx, Sources *sources, PixelKind kind) {
    Clusters *clusters = &sources->clusters[kind];
    ClusterLimits limits = cluster_limits(&sources->quality, kind, sources->sky.energy);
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

/* What is `kept` may be replaced at any time. */
static bool find_panorama(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                          Sources *sources) {
    const Size size = environment_size_within(environment, sources->quality.localized);
    const Image *seen = environment_panorama(ctx, environment, kept, size, false);
    if (seen && (seen != environment->panorama || environment->labels))
        seen = sources->localized = image_resample(ctx, seen, seen->size, false);
    for (size_t i = 0; seen && environment->labels && i < pixel_count(seen->size); i++)
        if (!is_wanted(environment, texel_direction(seen->size, i)))
            store3(image_pixel(sources->localized, i), BLACK);
    sources->panorama = seen;
    return seen != NULL;
}

static bool same_quality(const TracingQuality *a, const TracingQuality *b) {
    return a->paths[PIXEL_PLAIN] == b->paths[PIXEL_PLAIN] && a->even_lamps == b->even_lamps &&
           a->dome_lights == b->dome_lights && a->dim.energy == b->dim.energy &&
           a->dim.radiance == b->dim.radiance;
}

bool sources_update(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                    const TracingQuality *quality, double scale, Sources *sources) {
    const uint64_t stamp = environment->stamp + environment->label;
    if (sources->panorama && sources->stamp == stamp && sources->scale == scale &&
        same_quality(&sources->quality, quality))
        return true;
    sources_free(sources);
    *sources = (Sources){.stamp = stamp, .quality = *quality, .scale = scale};
    const bool ok =
        find_panorama(ctx, environment, kept, sources) &&
        find_sky_lamps(ctx, sources->panorama, threshold_within(sources->panorama, quality->dim),
                       quality->dome_lights, &sources->sky) &&
        (scale == 0 || !environment->set || place_lamps(ctx, environment, sources)) &&
        find_clusters(ctx, sources, PIXEL_PLAIN) && find_clusters(ctx, sources, PIXEL_GLOSSY);
    if (!ok)
        sources_free(sources);
    return ok;
}
