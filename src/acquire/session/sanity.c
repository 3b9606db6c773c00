#include "acquire/session/sanity.h"

#include "acquire/calibrate/calibrate.h"
#include "image/compare.h"

enum { FEWEST_PIXELS = 24 };

static const float MOST_FLICKER = 0.1f;

/* A pair does not fit if a quarter of its pixels are off by this much of their flood. No camera's
 * curve does that. A sum that is too bright all over is left to the check of exposure. */
static const float MISFIT = 0.45f, TOO_DARK = 0.3f, TOO_BRIGHT = 1.4f, COHERENT = 0.4f;

bool is_lit(const Image *picture, const Image *black) {
    const size_t pixels = pixel_count(black->size);
    double along = 0, length = 1e-60, energy[2] = {0};
    for (size_t j = 0; j < pixels; j++) {
        along += (double)brightness_at(picture, j) * brightness_at(black, j);
        length += (double)brightness_at(black, j) * brightness_at(black, j);
    }
    /* A photodiode cannot tell a dim projector from flicker. */
    const float most = pixels < FEWEST_PIXELS ? 0 : MOST_FLICKER,
                ambient_gain = clamp_f((float)(along / length), 1 - most, 1 + most);
    for (size_t j = 0; j < pixels; j++) {
        const double light = brightness_at(picture, j) - ambient_gain * brightness_at(black, j);
        energy[light > 0] += light * light;
    }
    return energy[1] > 3 * energy[0] + 1e-10 * length;
}

bool refuse_unlit(Context *ctx, const Camera *camera, size_t white_frame, bool is_late) {
    camera_reject_all(camera);
    return fail(
        ctx, LUMAT_ERROR_FORMAT, "the white frame, %s, is no brighter than the black frame, %s%s",
        frame_name(camera, white_frame).text, frame_name(camera, 0).text,
        is_late ? ", but the next one is: the camera is a frame late, so wait longer before each "
                  "photograph"
                : ": the projector is off, the lens is covered, or the exposure is automatic");
}

bool refuse_repeat(Context *ctx, Camera *camera, size_t frame) {
    camera_reject(camera, frame, 2);
    return fail(
        ctx, LUMAT_ERROR_FORMAT,
        "%s shows the same pattern as %s: the camera lags, so wait longer before each photograph",
        frame_name(camera, frame).text, frame_name(camera, frame - 1).text);
}

bool refuse_misfit(Context *ctx, const Camera *camera) {
    camera_reject_all(camera);
    return fail(ctx, LUMAT_ERROR_FORMAT,
                "the photographs, from %s on, do not fit the slides of %s for a %ux%u projector: "
                "they show other patterns, or are out of order, out of step or very noisy",
                frame_name(camera, OPENING_FRAMES).text,
                camera->plan->given.slides ? "the folder" : camera->plan->method->name,
                camera->plan->projector.width, camera->plan->projector.height);
}

/* Each well-lit pixel's light in some frames, as a share of its flood. Returns their number. */
static size_t shares_of(const SampleGrid *samples, size_t first, size_t frames, float *shares) {
    size_t count = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        if (!is_well_lit(samples, k))
            continue;
        Rgb sum = BLACK;
        for (size_t frame = first; frame < first + frames; frame++)
            sum += sampled_light(samples, frame, k);
        shares[count++] = sum3(sum) / sum3(samples->flood[k]);
    }
    return count;
}

static size_t count_outside(const float *shares, size_t count, float centre, float reach) {
    size_t outside = 0;
    for (size_t k = 0; k < count; k++)
        outside += fabsf(shares[k] - centre) > reach;
    return outside;
}

/* What some frames' sum has beyond a multiple of the flood is alike in neighbouring pixels, across
 * or down. A renderer's noise is not, however strong. */
static bool is_coherent(const SampleGrid *samples, size_t first, size_t frames) {
    const size_t width = samples->size.width, pixels = sample_count(samples);
    SCOPED_MEMORY float *excess = calloc(pixels, sizeof(float));
    if (!excess)
        return true;
    double light = 0, flood = 1e-30, squares = 0, across = 0, down = 0;
    for (size_t k = 0; k < pixels; k++) {
        for (size_t frame = first; frame < first + frames; frame++)
            excess[k] += brightness(sampled_light(samples, frame, k));
        light += excess[k], flood += brightness(samples->flood[k]);
    }
    for (size_t k = 0; k < pixels; k++) {
        excess[k] -= (float)(light / flood) * brightness(samples->flood[k]);
        squares += excess[k] * excess[k];
        across += k % width > 0 ? excess[k] * excess[k - 1] : 0;
        down += k >= width ? excess[k] * excess[k - width] : 0;
    }
    return light < TOO_DARK * flood || fmax(across, down) > COHERENT * squares;
}

/* A frame that varies by less than this share of white shows no pattern. Less takes noise for one.
 */
static const float LEAST_CONTRAST = 0.04f;

/* How far a group of patterns may be from its sum of whites. Less takes flicker for a wrong order.
 */
static const float PATTERN_MISFIT = 0.12f;

/* The same for a frame with no pattern, in which a change of exposure is harmless. */
static const float PLAIN_MISFIT = 0.6f;

/* Two slides can look exactly alike, to a camera with no noise. Then their group still adds up. */
static bool is_false_copy(const SampleGrid *samples, size_t frame, bool is_simulated,
                          float *shares) {
    const size_t count = shares_of(samples, frame, 1, shares);
    if (count < FEWEST_PIXELS)
        return false;
    const bool is_black = memcmp(sampled_frame(samples, frame), sampled_frame(samples, 0),
                                 sample_count(samples) * sizeof(Rgb)) == 0,
               has_contrast =
                   count_outside(shares, count, percentile(shares, count, 0.5), LEAST_CONTRAST) > 2;
    for (const Group *group = samples->groups.items;
         group < samples->groups.items + samples->groups.count; group++)
        if (group->first <= frame && frame < group->first + group->count) {
            shares_of(samples, group->first, group->count, shares);
            const size_t outside = count_outside(shares, count, (float)group->whites,
                                                 has_contrast ? PATTERN_MISFIT : PLAIN_MISFIT);
            return outside > 2 && (!is_black || is_coherent(samples, group->first, group->count));
        }
    return has_contrast && !is_simulated;
}

static bool pair_fits(const SampleGrid *samples, size_t first, float *shares) {
    const size_t count = shares_of(samples, first, 2, shares);
    if (count < FEWEST_PIXELS)
        return true;
    const float middle = percentile(shares, count, 0.5);
    return (middle > TOO_DARK &&
            4 * count_outside(shares, count, middle, MISFIT * middle) < count) ||
           !is_coherent(samples, first, 2);
}

static float share_at(const SampleGrid *samples, size_t frame, size_t frames, double fraction,
                      float *shares) {
    return percentile(shares, shares_of(samples, frame, frames, shares), fraction);
}

static bool refuse_pair(Context *ctx, Camera *camera, const SampleGrid *samples, size_t first,
                        float *shares) {
    camera_reject(camera, first, 2);
    for (size_t frame = first; frame < first + 2; frame++) {
        const bool is_dark = share_at(samples, frame, 1, 0.98, shares) < 0.1f;
        if (is_dark || share_at(samples, frame, 1, 0.02, shares) > 0.85f)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s is %s all over, but its slide has stripes; take it again",
                        frame_name(camera, frame).text, is_dark ? "dark" : "lit");
    }
    return fail(ctx, LUMAT_ERROR_FORMAT,
                "%s and %s show a slide and its inverse, but do not add up to the white frame; "
                "take them again",
                frame_name(camera, first).text, frame_name(camera, first + 1).text);
}

static bool check_pairs(Context *ctx, Camera *camera, const SampleGrid *samples, float *shares) {
    size_t pairs = 0, misfits = 0, bright = 0, first_misfit = 0;
    for (const Group *group = samples->groups.items;
         group < samples->groups.items + samples->groups.count; group++) {
        if (group->count != 2)
            continue;
        pairs++;
        if (pair_fits(samples, group->first, shares))
            continue;
        first_misfit = misfits++ ? first_misfit : group->first;
        bright += share_at(samples, group->first, 2, 0.25, shares) > TOO_BRIGHT;
    }
    if (misfits == bright)
        return true;
    return misfits <= 2 && 3 * misfits <= pairs
               ? refuse_pair(ctx, camera, samples, first_misfit, shares)
               : refuse_misfit(ctx, camera);
}

bool check_sanity(Context *ctx, Camera *camera, const SampleGrid *samples) {
    const Noise noise = measure_noise(samples);
    const float flood = sampled_mean(samples, samples->flood),
                variance = noise_variance(&noise, flood + sampled_mean(samples, samples->black));
    if (sample_count(samples) < FEWEST_PIXELS &&
        square(flood) * (float)sample_count(samples) < 16 * variance)
        return refuse_unlit(ctx, camera, samples->groups.items[0].first, false);

    SCOPED_MEMORY float *shares = allocate(ctx, sample_count(samples), sizeof(float));
    for (size_t frame = 1; shares && frame < samples->frames.count; frame++)
        if (samples->frames.items[frame].is_copy &&
            is_false_copy(samples, frame, camera->rig->known_camera != NULL, shares))
            return refuse_repeat(ctx, camera, frame);
    return shares && check_pairs(ctx, camera, samples, shares);
}
