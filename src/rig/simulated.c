#include "rig/simulated.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "image/compare.h"
#include "image/srgb.h"

/* A well of 10,000 electrons has a shot noise of 100, and a good sensor's read noise is 3. */
static const float READ_NOISE = 0.03f;

bool check_faults(Context *ctx, const lumat_device_opts *faults) {
    if (!(faults->noise >= 0 && faults->noise <= 1 && faults->black_level >= 0 &&
          faults->black_level < 1))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "noise and black level are fractions of white, from 0 to 1");
    if (!(faults->clip >= 0 && faults->clip < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the clipping level must be a positive multiple of white");
    return faults->bits <= 24 ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "a camera has at most 24 bits, not %u", faults->bits);
}

/* The sum of eight random bytes: nearly a Gaussian, out to 4.9 deviations. */
static float gaussian(uint64_t key) {
    const uint64_t bits = mix_bits(key),
                   pairs = (bits & 0x00FF00FF00FF00FFu) + (bits >> 8 & 0x00FF00FF00FF00FFu);
    return ((float)(pairs * 0x0001000100010001u >> 48) - 8 * 127.5f) * (1 / 209.02f);
}

static float quantised(const SimulatedRig *own, float light) {
    const float steps = (float)((1u << own->faults.bits) - 1),
                unit = clamp_f(light / own->full_scale, 0, 1);
    if (own->faults.bits > 8)
        return own->full_scale * roundf(unit * steps) / steps;
    const float code = roundf(linear_to_srgb(unit) * steps);
    return code == steps ? own->full_scale : own->full_scale * srgb_to_linear(code / steps);
}

typedef struct {
    const SimulatedRig *own;
    Image *photo;
    uint64_t key;
} Spoiling;

static bool spoil_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Spoiling *spoiling = job;
    const SimulatedRig *own = spoiling->own;
    const size_t length = 3 * (size_t)spoiling->photo->size.width;
    const float noise = own->faults.noise * own->white, per_white = 1 / own->white;
    float *values = spoiling->photo->pixels;
    for (size_t k = y * length; noise > 0 && k < (y + 1) * length; k++)
        values[k] += noise * sqrtf(max_f(values[k] * per_white, 0) + square(READ_NOISE)) *
                     gaussian(spoiling->key + k * 0x9E3779B97F4A7C15u);
    for (size_t k = y * length; own->rig.ceiling < INFINITY && k < (y + 1) * length; k++)
        values[k] =
            own->faults.bits ? quantised(own, values[k]) : min_f(values[k], own->full_scale);
    return true;
}

static Image *shoot(Context *ctx, Rig *rig, const uint8_t *slide, uint64_t index) {
    SimulatedRig *own = (SimulatedRig *)rig;
    SCOPED_IMAGE Image *pattern = slide_image(ctx, slide, rig->projector);
    if (!pattern)
        return NULL;
    for (size_t k = 0; own->faults.black_level > 0 && k < 3 * pixel_count(rig->projector); k++)
        pattern->pixels[k] = max_f(pattern->pixels[k], own->faults.black_level);
    SCOPED_IMAGE Image *photo = own->perfect(ctx, own, pattern, (uint32_t)index + 1);
    Spoiling spoiling = {own, photo, mix_bits(mix_bits(own->faults.seed) + index)};
    return photo && parallel_for(ctx, NO_PROGRESS, photo->size.height, spoil_row, &spoiling)
               ? TAKE(photo)
               : NULL;
}

bool simulated_rig_open(Context *ctx, SimulatedRig *own) {
    SCOPED_IMAGE Image *pattern = image_filled(ctx, own->projector.size, WHITE);
    SCOPED_IMAGE Image *floodlit = pattern ? own->perfect(ctx, own, pattern, 0) : NULL;
    if (!floodlit)
        return false;
    own->white = image_white(ctx, floodlit);

    /* Unless told where to clip, it is exposed so that nothing does. */
    float peak = 0;
    for (size_t j = 0; j < pixel_count(floodlit->size); j++)
        peak = max_f(largest(image_rgb(floodlit, j)), peak);
    own->full_scale = own->faults.clip > 0 ? own->faults.clip * own->white
                                           : (1.01f + 5 * own->faults.noise) * peak;
    own->rig.ceiling = own->full_scale > 0 && (own->faults.clip > 0 || own->faults.bits > 0)
                           ? own->full_scale
                           : INFINITY;
    own->rig.shoot = shoot;
    own->rig.projector = own->projector.size;
    own->rig.known_camera = &own->camera;
    own->rig.known_projector = &own->projector;
    return !isnan(own->white);
}
