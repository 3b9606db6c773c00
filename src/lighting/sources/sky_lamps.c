#include "lighting/sources/sky_lamps.h"

#include "image/panorama/panorama.h"

/* No lamp is larger than a cell of this many rows, and a bright one has at most this share of the
 * energy. Smaller lamps cluster better, and take longer. */
enum { LEAST_ROWS = 64 };
static const float LARGEST_SHARE = 1.0f / 2048;

static bool add_layer(Context *ctx, const SplitPanorama *split, PatchLimits limits, SkyLamps *sky) {
    const Size size = split->panorama->size;
    SCOPED(sky_patches_free) SkyPatches patches = {0};
    bool ok = split_into_patches(ctx, split, limits, &patches);
    for (size_t k = 0; ok && k < patches.count; k++) {
        const SkyPatch *patch = &patches.items[k];
        const Vec3 direction = patch_direction(split, patch);
        const float across = 2 * PI * patch->extent.x / (float)size.width *
                             safe_sqrt(1 - square(direction[Y])),
                    down = PI * patch->extent.y / (float)size.height;
        const Rgb L = panorama_texel(split->panorama, panorama_cell(size, direction));
        ok = !isfinite(sum3(patch->flux)) ||
             LIST_PUSH(ctx, limits.is_dim ? &sky->dim : &sky->bright,
                       (VirtualLamp){direction, patch->flux, .spacing = spacing_at(sky, L),
                                     .variance = (square(across) + square(down)) / 12});
    }
    return ok;
}

bool find_sky_lamps(Context *ctx, const Image *panorama, float threshold, uint32_t dome_lights,
                    SkyLamps *sky) {
    SCOPED(split_free) SplitPanorama split = {0};
    if (!split_new(ctx, panorama, threshold, &split))
        return false;
    sky->energy = (float)fmin(split.energy, 1e38);
    uint32_t rows = LEAST_ROWS;
    while (rows * rows < 16 * dome_lights)
        rows *= 2;
    return !(sky->energy > 1e-30f) ||
           (add_layer(ctx, &split, (PatchLimits){false, LARGEST_SHARE, rows}, sky) &&
            (dome_lights == 0 || add_layer(ctx, &split, (PatchLimits){true, 1, rows}, sky)));
}

void sky_lamps_free(SkyLamps *sky) {
    free(sky->dim.items);
    free(sky->bright.items);
}

void add_dome_irradiance(const VirtualLamp *lamps, size_t count, const Frame *turn,
                         const Dome *dome, Rgb *irradiance) {
    int32_t triangle = 0;
    for (const VirtualLamp *lamp = lamps; lamp < lamps + count; lamp++) {
        Vec3 hats;
        if (!dome_locate(dome, to_world(turn, lamp->direction), &triangle, &hats))
            continue;
        for (size_t k = 0; k < 3; k++)
            irradiance[dome->triangles[3 * (size_t)triangle + k]] += lamp->irradiance * hats[k];
    }
}

/* It has several parts for each light that it covers. */
void add_lamp_irradiance(const DistantLamp *lamp, float gain, const Dome *dome, Rgb *irradiance) {
    const size_t count = lamp->radius > 0 ? 64 + (size_t)(FINE_LIGHTS * square(lamp->radius)) : 1;
    const Frame still = frame_turned(0);
    for (size_t k = 0; gain > 0 && k < count; k++) {
        VirtualLamp part = lamp_part(lamp, k, count);
        part.irradiance *= gain;
        add_dome_irradiance(&part, 1, &still, dome, irradiance);
    }
}

void add_as_weights(const Dome *dome, const Rgb *irradiance, float *weights) {
    for (size_t light = 0; light < dome->lights; light++)
        if (dome->solid_angles[light] > 0)
            store3(weights + 3 * light, load3(weights + 3 * light) +
                                            irradiance[light] / (float)dome->solid_angles[light]);
}

bool add_dome_weights(Context *ctx, const VirtualLamps *lamps, const Frame *turn, const Dome *dome,
                      float *weights) {
    SCOPED_MEMORY Rgb *irradiance = allocate(ctx, dome->lights, sizeof(Rgb));
    if (!irradiance)
        return false;
    if (lamps->count > 0)
        add_dome_irradiance(lamps->items, lamps->count, turn, dome, irradiance);
    add_as_weights(dome, irradiance, weights);
    return true;
}
