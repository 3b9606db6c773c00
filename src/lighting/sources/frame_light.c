#include "lighting/sources/frame_light.h"

#include "image/panorama/panorama.h"

/* Of a lamp that is seen in a mirror, in radians. */
static const float LEAST_BLUR = 1e-5f, MOST_BLUR = 0.1f;

void frame_light_free(FrameLight *light) {
    free(light->dim);
    free(light->bright);
    for (size_t kind = 0; kind < PIXEL_KINDS; kind++) {
        clusters_free(&light->clusters[kind]);
        free(light->direct[kind].scouts.lamps);
        free(light->direct[kind].exits.lamps);
    }
    free(light->lamps.items);
}

/* As many as clustering would leave, in whole rows. */
static size_t parts_of(const DistantLamp *lamp, const ClusterLimits *limits) {
    const float parts = limits->count * powf(lamp->radius / 2, 0.4f);
    return divide_up((size_t)parts + 1, limits->columns) * limits->columns;
}

static bool add_lamp(Context *ctx, const DistantLamp *lamp, ClusterLimits limits,
                     Clusters *clusters) {
    const VirtualLamp whole = {lamp->direction, lamp->irradiance,
                               .variance = square(lamp->radius) / 2};
    const bool is_small =
        limits.small_count > 0 && lamp->radius > 0 && whole.variance < SMALL_VARIANCE;
    limits.count = is_small ? limits.small_count : limits.count;
    for (size_t k = 0, parts = parts_of(lamp, &limits); k < parts; k++)
        if (!LIST_PUSH(ctx, is_small ? &clusters->fine : &clusters->wide,
                       lamp_part(lamp, k, parts)))
            return false;
    return !is_small || LIST_PUSH(ctx, &clusters->small, whole);
}

static bool add_turned(Context *ctx, const VirtualLamps *lamps, const Frame *turn,
                       VirtualLamps *turned) {
    for (size_t i = 0; i < lamps->count; i++) {
        VirtualLamp lamp = lamps->items[i];
        lamp.direction = to_world(turn, lamp.direction), lamp.normal = to_world(turn, lamp.normal);
        if (!LIST_PUSH(ctx, turned, lamp))
            return false;
    }
    return true;
}

static bool gather_clusters(Context *ctx, const FrameLight *light, PixelKind kind,
                            Clusters *clusters) {
    for (size_t i = 0; i < light->lamps.count; i++)
        if (!add_lamp(ctx, &light->lamps.items[i], cluster_limits(&light->quality, kind, 1),
                      clusters))
            return false;
    const Clusters *own = light->sources ? &light->sources->clusters[kind] : &(Clusters){0};
    return add_turned(ctx, &own->wide, &light->turn, &clusters->wide) &&
           add_turned(ctx, &own->fine, &light->turn, &clusters->fine) &&
           add_turned(ctx, &own->small, &light->turn, &clusters->small);
}

static LightTable table_of(VirtualLamp *lamps, size_t count, uint32_t columns) {
    LightTable table = {lamps, (uint32_t)(count / columns), columns};
    for (size_t i = 0; i < count; i++)
        table.has_near |= lamps[i].nearness > 0;
    return table;
}

static bool list_scouts(Context *ctx, const VirtualLamps *small, uint32_t columns,
                        LightTable *table) {
    VirtualLamp *scouts = allocate(ctx, small->count * columns, sizeof(VirtualLamp));
    if (!scouts)
        return false;
    for (size_t i = 0; i < small->count * columns; i++) {
        const VirtualLamp *source = &small->items[i / columns];
        const DistantLamp disc = {source->direction, source->irradiance,
                                  .radius = SCOUT_REACH * sqrtf(source->variance)};
        scouts[i] = lamp_part(&disc, i % columns, columns);
        scouts[i].normal = source->normal, scouts[i].nearness = source->nearness;
    }
    *table = table_of(scouts, small->count * columns, columns);
    return true;
}

static float strength(const VirtualLamp *lamp) { return sum3(abs3(lamp->irradiance)); }

/* Draws lamps of equal strength by systematic sampling, so that every column has the same total.
 * Light from one direction needs few rows. */
static bool resample(Context *ctx, const LightTable *all, uint32_t most_rows, LightTable *table) {
    const size_t count = (size_t)all->rows * all->columns;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += strength(&all->lamps[i]);
    if (!(total > 0))
        return true;
    Vec3 mean = BLACK;
    for (size_t i = 0; i < count; i++)
        mean += all->lamps[i].direction * (float)(strength(&all->lamps[i]) / total);
    *table = *all;
    table->rows =
        1 + (uint32_t)((float)(most_rows - 1) * min_f(2 * safe_sqrt(1 - length(mean)), 1));
    const size_t drawn = (size_t)table->rows * table->columns;
    table->lamps = allocate(ctx, drawn, sizeof(VirtualLamp));
    double before = 0;
    for (size_t i = 0, k = 0; table->lamps && i < count; i++) {
        const VirtualLamp *lamp = &all->lamps[i];
        before += strength(lamp);
        for (; k < drawn && ((double)k + 0.5) * total < before * (double)drawn; k++) {
            table->lamps[k] = *lamp;
            table->lamps[k].irradiance *= (float)(total / (double)drawn / strength(lamp));
        }
    }
    return table->lamps != NULL;
}

static bool list_lights(Context *ctx, FrameLight *light, PixelKind kind) {
    Clusters *clusters = &light->clusters[kind];
    DirectLights *direct = &light->direct[kind];
    const uint32_t columns = light->quality.paths[kind];
    if (!gather_clusters(ctx, light, kind, clusters))
        return false;

    /* The ends of walks draw from both lists, so they are joined. */
    VirtualLamps *all = &clusters->wide;
    const size_t wide = all->count;
    if (!LIST_APPEND(ctx, all, clusters->fine.items, clusters->fine.count))
        return false;
    direct->wide = table_of(all->items, wide, columns);
    direct->fine = table_of(clusters->fine.items, clusters->fine.count, columns);
    const LightTable both = table_of(all->items, all->count, columns);
    return list_scouts(ctx, &clusters->small, columns, &direct->scouts) &&
           resample(ctx, &both, light->quality.exit_lamps, &direct->exits);
}

bool frame_light_share_out(Context *ctx, const Dome *dome, FrameLight *light) {
    light->dim = allocate(ctx, dome->lights, sizeof(float[3]));
    light->bright = allocate(ctx, dome->lights, sizeof(float[3]));
    if (!light->dim || !light->bright)
        return false;
    if (light->sources &&
        !(add_dome_weights(ctx, &light->sources->sky.dim, &light->turn, dome, light->dim) &&
          add_dome_weights(ctx, &light->sources->sky.bright, &light->turn, dome, light->bright)))
        return false;
    for (size_t i = 0; i < light->lamps.count; i++)
        if (!add_lamp_weights(ctx, &light->lamps.items[i], dome, light->bright))
            return false;
    return list_lights(ctx, light, PIXEL_PLAIN) && list_lights(ctx, light, PIXEL_GLOSSY);
}

/* The share of the light that the table's lamps leave to a ray of this density. */
static float ray_share(float pdf, float spacing) {
    return pdf == INFINITY
               ? 1
               : clamp_f((pdf * spacing - LIGHTS_SUFFICE) / (RAYS_TAKE_ALL - LIGHTS_SUFFICE), 0, 1);
}

/* As in a render, texels are interpolated where they are seen in a mirror. */
static Rgb panorama_light(const FrameLight *light, const Escape *ray) {
    const Image *panorama = light->sources->panorama;
    const Vec3 direction = to_local(&light->turn, load3(ray->direction));
    if (ray->pdf == INFINITY)
        return panorama_smooth(panorama, direction);
    const Rgb L = panorama_texel(panorama, panorama_cell(panorama->size, direction));
    return L * ray_share(ray->pdf, spacing_at(&light->sources->sky, L));
}

/* A pixel's mirrored rays could all miss a small lamp. So it is blurred by about half a pixel: the
 * harmonic mean of the angles between each ray and the next, which ignores those that branch. */
static void find_blurs(const FirstHits *hits, float blurs[TILE_PIXELS]) {
    const Escape *last[TILE_PIXELS] = {0};
    float pairs[TILE_PIXELS] = {0}, inverses[TILE_PIXELS] = {0};
    for (size_t i = 0; i < hits->escapes.count; i++) {
        const Escape *ray = &hits->escapes.items[i], *before = last[ray->place];
        if (ray->pdf < INFINITY)
            continue;
        last[ray->place] = ray;
        if (!before)
            continue;
        pairs[ray->place]++;
        inverses[ray->place] +=
            1 / max_f(length(load3(ray->direction) - load3(before->direction)), LEAST_BLUR);
    }
    for (size_t i = 0; i < TILE_PIXELS; i++)
        blurs[i] = pairs[i] > 0 ? min_f(pairs[i] / inverses[i], MOST_BLUR) : MOST_BLUR;
}

void add_escaped_light(const FrameLight *light, const FirstHits *hits, Rgb pixels[TILE_PIXELS]) {
    const Escape *rays = hits->escapes.items;
    const size_t count = hits->escapes.count;
    const float per_path = 1 / (float)light->quality.paths[PIXEL_GLOSSY];
    for (size_t i = 0; light->sources && i < count; i++)
        pixels[rays[i].place] += per_path * load3(rays[i].beta) * panorama_light(light, &rays[i]);
    if (light->lamps.count == 0)
        return;

    float blurs[TILE_PIXELS];
    find_blurs(hits, blurs);
    const ClusterLimits limits = cluster_limits(&light->quality, PIXEL_GLOSSY, 1);
    for (size_t n = 0; n < light->lamps.count; n++) {
        const DistantLamp *lamp = &light->lamps.items[n];
        const float spacing = lamp_spacing(lamp, parts_of(lamp, &limits));
        for (size_t i = 0; i < count; i++)
            pixels[rays[i].place] +=
                per_path * ray_share(rays[i].pdf, spacing) * load3(rays[i].beta) *
                lamp_radiance(lamp, load3(rays[i].direction),
                              rays[i].pdf == INFINITY ? blurs[rays[i].place] : 0);
    }
}
