#include "relight/frame_light.h"

#include "image/panorama.h"

/* Of a lamp that is seen in a mirror, in radians. */
static const float LEAST_BLUR = 1e-5f, MOST_BLUR = 0.1f;

void frame_light_free(FrameLight *light) {
    free(light->soft);
    free(light->hard);
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        free(light->direct[kind].surfaces.lamps);
        free(light->direct[kind].exits.lamps);
    }
    free(light->lamps.items);
}

/* As many as clustering would leave, in whole rows. */
static size_t parts_of(const DistantLamp *lamp, const TracingQuality *quality, PixelKind kind) {
    const float parts = (float)quality->even_lamps * powf(lamp->radius / 2, 0.4f);
    return divide_up((size_t)parts + 1, quality->paths[kind]) * quality->paths[kind];
}

static bool list_lamps(Context *ctx, const FrameLight *light, PixelKind kind, LightTable *table) {
    const VirtualLamps clusters =
        light->sources ? light->sources->clusters[kind] : (VirtualLamps){0};
    size_t count = clusters.count;
    for (size_t i = 0; i < light->lamps.count; i++)
        count += parts_of(&light->lamps.items[i], &light->quality, kind);
    table->columns = light->quality.paths[kind];
    table->rows = (uint32_t)(count / table->columns);
    table->lamps = allocate(ctx, count, sizeof(VirtualLamp));
    if (!table->lamps)
        return false;

    VirtualLamp *next = table->lamps;
    for (size_t i = 0; i < light->lamps.count; i++) {
        const DistantLamp *lamp = &light->lamps.items[i];
        for (size_t k = 0, parts = parts_of(lamp, &light->quality, kind); k < parts; k++)
            *next++ = lamp_part(lamp, k, parts);
    }
    for (size_t i = 0; i < clusters.count; i++, next++) {
        *next = clusters.items[i];
        next->direction = to_world(&light->turn, next->direction);
        next->normal = to_world(&light->turn, next->normal);
        table->has_near |= next->nearness > 0;
    }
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

bool frame_light_share_out(Context *ctx, const Dome *dome, FrameLight *light) {
    light->soft = allocate(ctx, dome->lights, sizeof(float[3]));
    light->hard = allocate(ctx, dome->lights, sizeof(float[3]));
    if (!light->soft || !light->hard)
        return false;
    if (light->sources) {
        add_dome_weights(&light->sources->split.soft, &light->turn, dome, light->soft);
        add_dome_weights(&light->sources->split.hard, &light->turn, dome, light->hard);
    }
    for (size_t i = 0; i < light->lamps.count; i++)
        if (!add_lamp_weights(ctx, &light->lamps.items[i], dome, light->hard))
            return false;
    for (PixelKind kind = 0; kind < PIXEL_KINDS; kind++) {
        DirectLights *direct = &light->direct[kind];
        if (!list_lamps(ctx, light, kind, &direct->surfaces) ||
            !resample(ctx, &direct->surfaces, light->quality.exit_lamps, &direct->exits))
            return false;
    }
    return true;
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
    return L * ray_share(ray->pdf, spacing_at(&light->sources->split, L));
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
    for (size_t n = 0; n < light->lamps.count; n++) {
        const DistantLamp *lamp = &light->lamps.items[n];
        const float spacing = lamp_spacing(lamp, parts_of(lamp, &light->quality, PIXEL_GLOSSY));
        for (size_t i = 0; i < count; i++)
            pixels[rays[i].place] +=
                per_path * ray_share(rays[i].pdf, spacing) * load3(rays[i].beta) *
                lamp_radiance(lamp, load3(rays[i].direction),
                              rays[i].pdf == INFINITY ? blurs[rays[i].place] : 0);
    }
}
