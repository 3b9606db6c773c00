#include "acquire/rig/simulated.h"

#include "base/jobs/parallel.h"
#include "base/math/hash.h"
#include "image/compare.h"
#include "image/image.h"
#include "image/srgb.h"
#include "trace/path/sampling.h"

/* A well of 10,000 electrons has a shot noise of 100, and a good sensor's read noise is 3. */
static const float READ_NOISE = 0.03f;

/* How far the tone curve goes from a line towards a smoothstep. */
static const float S_CURVE = 0.5f;

bool check_faults(Context *ctx, const lumat_device_opts *faults) {
    if (!(faults->noise >= 0 && faults->noise <= 1 && faults->black_level >= 0 &&
          faults->black_level < 1))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "noise and black level are fractions of white, from 0 to 1");
    if (!(faults->clip >= 0 && faults->clip < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the clipping level must be a positive multiple of white");
    if (!(faults->defocus >= 0 && faults->defocus <= WIDEST_BLUR && faults->blur >= 0 &&
          faults->blur <= WIDEST_BLUR))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "defocus and blur are from 0 to %d pixels",
                    WIDEST_BLUR);
    if (!(faults->flicker >= 0 && faults->flicker < 1 && faults->ghost >= 0 && faults->ghost <= 1 &&
          faults->room_light >= 0 && faults->room_light < INFINITY))
        return fail(
            ctx, LUMAT_ERROR_ARGUMENT,
            "flicker and ghost are fractions from 0 to 1, and room light cannot be negative");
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

/* More contrast in the mid-tones of the sRGB codes. It keeps black and white, and what is past
 * them. */
static float s_curve(float light) {
    if (!(light > 0 && light < 1))
        return light;
    const float code = linear_to_srgb(light);
    return srgb_to_linear(code + S_CURVE * (code * code * (3 - 2 * code) - code));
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
    for (size_t k = y * length; own->faults.tone && k < (y + 1) * length; k++)
        values[k] = own->white * s_curve(values[k] * per_white);
    for (size_t k = y * length; own->rig.clips_at < INFINITY && k < (y + 1) * length; k++)
        values[k] =
            own->faults.bits ? quantised(own, values[k]) : min_f(values[k], own->full_scale);
    return true;
}

/* The light that reaches the sensor. The lamp flickers, and so does the room, on its own. */
static Image *light_of(Context *ctx, SimulatedRig *own, PhotoRequest request, uint64_t key) {
    const lumat_device_opts *faults = &own->faults;
    const float lamp = max_f(1 + faults->flicker * gaussian(~key), 0),
                ambient_gain = max_f(1 + faults->flicker * gaussian(~key - 1), 0);
    SCOPED_IMAGE Image *pattern = slide_image(ctx, request.slide, own->rig.projector);
    if (!pattern || !gaussian_blur(ctx, pattern, (float)faults->defocus))
        return NULL;
    for (size_t k = 0; (faults->black_level > 0 || lamp != 1) && k < 3 * pixel_count(pattern->size);
         k++)
        pattern->pixels[k] =
            lamp * (faults->black_level + (1 - faults->black_level) * pattern->pixels[k]);
    SCOPED_IMAGE Image *light = own->perfect(ctx, own, pattern, (uint32_t)request.index + 1);
    if (!light || !gaussian_blur(ctx, light, (float)faults->blur))
        return NULL;
    for (size_t k = 0; faults->room_light > 0 && k < 3 * pixel_count(light->size); k++)
        light->pixels[k] += ambient_gain * faults->room_light * own->white;
    return TAKE(light);
}

static bool add_ghost(Context *ctx, SimulatedRig *own, uint64_t index, Image *light) {
    SCOPED_IMAGE Image *last = TAKE(own->last_light);
    own->last_light = image_resample(ctx, light, light->size, false);
    for (size_t k = 0; last && index > 0 && k < 3 * pixel_count(light->size); k++)
        light->pixels[k] += own->faults.ghost * (last->pixels[k] - light->pixels[k]);
    return own->last_light != NULL;
}

static Image *shoot(Context *ctx, Rig *rig, PhotoRequest request) {
    SimulatedRig *own = (SimulatedRig *)rig;
    const uint64_t key = mix_bits(mix_bits(own->faults.seed) + request.index);
    SCOPED_IMAGE Image *photo = light_of(ctx, own, request, key);
    if (!photo || (own->faults.ghost > 0 && !add_ghost(ctx, own, request.index, photo)))
        return NULL;
    for (size_t k = 0; request.stops != 0 && k < 3 * pixel_count(photo->size); k++)
        photo->pixels[k] = ldexpf(photo->pixels[k], request.stops);
    Spoiling spoiling = {own, photo, key};
    return parallel_for(ctx, NO_PROGRESS, photo->size.height, spoil_row, &spoiling) ? TAKE(photo)
                                                                                    : NULL;
}

void simulated_rig_close(SimulatedRig *own) { image_release(&own->last_light); }

void simulated_rig_place(SimulatedRig *own, Pinhole camera, Pinhole projector,
                         Primaries primaries) {
    own->camera = camera, own->projector = projector;
    own->rig.shoot = shoot;
    own->rig.projector = projector.size;
    own->rig.known_camera = &own->camera, own->rig.known_projector = &own->projector;
    own->rig.primaries = primaries;
}

bool simulated_rig_place_in(Context *ctx, SimulatedRig *own, const World *world,
                            const lumat_capture_opts *opts) {
    const Projector *projector = scene_only_projector(ctx, world->scene);
    Pinhole camera, beam;
    if (!projector || !lens_for_dual(ctx, &world->scene->camera, opts->camera, &camera) ||
        !lens_pinhole(ctx, &projector->lens, opts->projector, &beam))
        return false;
    simulated_rig_place(own, device_as_filed(world, camera), device_as_filed(world, beam),
                        world->scene->primaries);
    return true;
}

bool simulated_rig_begin(Context *ctx, Rig *rig, const Plan *plan) {
    (void)plan;
    SimulatedRig *own = (SimulatedRig *)rig;
    SCOPED_IMAGE Image *pattern = image_filled(ctx, own->projector.size, WHITE);
    SCOPED_IMAGE Image *floodlit = pattern ? own->perfect(ctx, own, pattern, 0) : NULL;
    if (!floodlit)
        return false;
    own->white = image_white(ctx, floodlit);

    /* Unless told where to clip, it is exposed so that nothing does. */
    float peak = 0;
    for (size_t j = 0; j < pixel_count(floodlit->size); j++)
        peak = max_f(largest(image_rgb(floodlit, j)), peak);
    own->full_scale = own->faults.clip > 0
                          ? own->faults.clip * own->white
                          : (1.01f + 5 * (own->faults.noise + own->faults.flicker)) *
                                (peak + own->faults.room_light * own->white);
    own->rig.clips_at = own->full_scale > 0 && (own->faults.clip > 0 || own->faults.bits > 0)
                            ? own->full_scale
                            : INFINITY;
    return !isnan(own->white);
}
