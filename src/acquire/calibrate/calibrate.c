#include "acquire/calibrate/calibrate.h"

#include "base/math/cholesky.h"
#include "image/compare.h"

enum { ROUNDS = 3, SWEEPS = 8, FEWEST_PIXELS = 64, MANY_FRAMES = 16 };

/* Room light below this fraction of white is taken as steady. */
static const float DARK_ROOM = 0.003f;

/* A slide that lights at most this share of the projector shows the room. */
static const float DARK_SLIDE = 0.3f;

/* About this share of a picture's light is bounced so evenly that it passes for room light. */
static const float EVEN_BOUNCE = 0.05f;

static bool is_white(const Group *group) { return group->count == 1; }

bool update_flats(Context *ctx, SampleGrid *samples) {
    const size_t pixels = sample_count(samples);
    SCOPED_MEMORY float *values = allocate(ctx, 3 * pixels, sizeof(float));
    if (!values)
        return false;
    float blacks = 0, whites = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++) {
        if (samples->frames.items[frame].coverage > 0)
            continue;
        blacks++;
        for (size_t k = 0; k < pixels; k++)
            samples->black[k] =
                lerp(samples->black[k],
                     tone_undo_rgb(&samples->tone, sampled_frame(samples, frame)[k]), 1 / blacks);
    }
    for (size_t g = 0; g < samples->groups.count; g++) {
        if (!is_white(&samples->groups.items[g]))
            continue;
        whites++;
        for (size_t k = 0; k < pixels; k++)
            samples->flood[k] =
                lerp(samples->flood[k], sampled_light(samples, samples->groups.items[g].first, k),
                     1 / whites);
    }
    for (size_t k = 0; k < pixels; k++)
        store3(values + 3 * k, samples->flood[k]);
    const float white = percentile(values, 3 * pixels, 0.99);
    samples->white = white > 0 ? white : max_f(percentile(values, 3 * pixels, 1), 1e-20f);
    return true;
}

/* The pixels that a slide does not light show the room. `light` has the black frame taken off. */
static bool estimate_ambient_gain(Context *ctx, const SampleGrid *samples, const Rgb *light,
                                  Estimate *ambient_gain) {
    PatchCoefficients fit;
    if (!fit_patches(ctx, samples, &(PatchFit){light, {samples->black}, {1}, .shyness = 16}, &fit))
        return false;
    const float black = sampled_mean(samples, samples->black),
                leak = EVEN_BOUNCE * (sampled_mean(samples, light) / black - fit.value[0]);
    *ambient_gain = (Estimate){fit.value[0], fit.variance[0] + square(leak)};
    return true;
}

bool has_room_light(const SampleGrid *samples) {
    return sampled_mean(samples, samples->black) > DARK_ROOM * samples->white;
}

static float count_flats(const SampleGrid *samples, float coverage) {
    float count = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        count += (float)(samples->frames.items[frame].coverage == coverage);
    return count;
}

/* Of the estimates of the black frames, or of the white ones. Their mean is about 0. */
static float flat_spread(const SampleGrid *samples, float coverage, const Estimate *estimates) {
    float squares = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        if (samples->frames.items[frame].coverage == coverage)
            squares += square(estimates[frame].value) - 9 * estimates[frame].variance;
    return safe_sqrt(squares / max_f(count_flats(samples, coverage) - 1, 1));
}

/* A blurred lattice lights everything, which passes for room light. But over many frames the gains
 * average out, so the room has only what their sum has beyond the flood. */
static void recentre(const SampleGrid *samples, const Group *group, const float *means,
                     Estimate *ambient_gains) {
    if (group->count < MANY_FRAMES || samples->frames.items[group->first].coverage > DARK_SLIDE)
        return;
    const float black = sampled_mean(samples, samples->black);
    float excess = -(float)group->whites * sampled_mean(samples, samples->flood) / black;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        excess += means[frame] / black - ambient_gains[frame].value;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        ambient_gains[frame].value += excess / (float)group->count;
}

/* From the sum of one slide and its inverse to that of the next. */
static Rgb pair_change(const SampleGrid *samples, const Group *pair, size_t k) {
    return sampled_light(samples, pair[1].first, k) + sampled_light(samples, pair[1].first + 1, k) -
           sampled_light(samples, pair[0].first, k) - sampled_light(samples, pair[0].first + 1, k);
}

/* Pairs of slides can show that the room is steady, where bounced light would suggest it is not. */
static bool test_steadiness(Context *ctx, const SampleGrid *samples, Rgb *change, bool *is_steady) {
    float pairs = 0, squares = 0;
    for (const Group *pair = samples->groups.items;
         pair + 1 < samples->groups.items + samples->groups.count; pair++) {
        if (pair[0].count != 2 || pair[1].count != 2)
            continue;
        for (size_t k = 0; k < sample_count(samples); k++)
            change[k] = pair_change(samples, pair, k);
        PatchCoefficients fit;
        if (!fit_patches(ctx, samples,
                         &(PatchFit){change, {samples->flood, samples->black}, {1, 1}}, &fit))
            return false;
        squares += square(fit.value[1]) - 4 * fit.variance[1], pairs++;
    }
    *is_steady = pairs >= 3 && squares < 4 * pairs * square(STEADY);
    return true;
}

static bool find_ambient_gains(Context *ctx, SampleGrid *samples, Estimate *estimates,
                               float *scratch) {
    SCOPED_MEMORY Rgb *light = sampled_pictures(ctx, samples, 1);
    bool is_steady = !has_room_light(samples);
    if (!light || (!is_steady && samples->ambient_flicker == 0 &&
                   !test_steadiness(ctx, samples, light, &is_steady)))
        return false;
    if (is_steady)
        return true;
    const size_t count = samples->frames.count;
    for (size_t frame = 0; frame < count; frame++) {
        estimates[frame] = (Estimate){0, INFINITY};
        if (samples->frames.items[frame].coverage > DARK_SLIDE)
            continue;
        for (size_t k = 0; k < sample_count(samples); k++)
            light[k] =
                tone_undo_rgb(&samples->tone, sampled_frame(samples, frame)[k]) - samples->black[k];
        scratch[frame] = sampled_mean(samples, light);
        if (!estimate_ambient_gain(ctx, samples, light, &estimates[frame]))
            return false;
    }
    for (size_t g = 0; g < samples->groups.count; g++)
        recentre(samples, &samples->groups.items[g], scratch, estimates);
    float centre;
    float spread = true_spread(estimates, count, scratch, &centre);
    if (count_flats(samples, 0) > 1) /* They are few, but exact. */
        spread = max_f(spread, flat_spread(samples, 0, estimates)), centre = 0;
    samples->ambient_flicker = spread > STEADY ? spread : 0;
    for (size_t frame = 0; frame < count; frame++)
        samples->frames.items[frame].ambient_gain =
            spread > STEADY ? shrunk(estimates[frame], centre, spread) : 0;
    return true;
}

bool find_ambient_gain(Context *ctx, const SampleGrid *samples, const Image *picture,
                       float *ambient_gain) {
    *ambient_gain = 0;
    if (samples->ambient_flicker == 0)
        return true;
    SCOPED_MEMORY Rgb *light = sampled_pictures(ctx, samples, 1);
    Estimate estimate;
    for (size_t k = 0; light && k < sample_count(samples); k++)
        light[k] = tone_undo_rgb(&samples->tone, image_rgb(picture, samples->pixels[k])) -
                   samples->black[k];
    if (!light || !estimate_ambient_gain(ctx, samples, light, &estimate))
        return false;
    *ambient_gain = shrunk(estimate, 0, samples->ambient_flicker);
    return true;
}

/* Frames that overlap cannot be told apart by their sum, so they share one gain. */
static void estimate_common_gain(const SampleGrid *samples, const Group *group, Rgb *sum,
                                 Estimate *gains) {
    sampled_sum(samples, group, sum);
    double along = 0, length = 0, squares = 0;
    for (size_t k = 0; k < sample_count(samples); k++)
        if (!samples->saturated[k]) {
            along += dot(sum[k], samples->flood[k]);
            length += dot(samples->flood[k], samples->flood[k]);
            squares += dot(sum[k], sum[k]);
        }
    if (length == 0) /* Every pixel saturates, so none tells the gain. */
        return;
    /* Shot noise is greatest in the bright pixels that the fit leans on, so each residual counts by
     * its pixel's light. Noise in the flood also biases the fit, by its share of the flood's
     * square. */
    double leverage = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const Rgb flood = samples->flood[k],
                  error = flood * (sum[k] - (float)(along / length) * flood);
        leverage += samples->saturated[k] ? 0 : dot(error, error);
    }
    const double noise = fmax(squares - along * along / length, 0) / length,
                 variance = leverage / (length * length) + noise * noise;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        gains[frame] =
            (Estimate){logf(samples->frames.items[frame].gain * (float)fmax(along / length, 0.01)),
                       (float)variance};
}

/* Below this share of its floodlit value, a pixel says nothing of a slide's gain. More leaves fewer
 * pixels to judge by. */
static const float MOSTLY_BOUNCED = 0.1f;

/* How many times the frame the excess holds. A pixel counts by how far it stands above the rest of
 * the frame. `noise` is the variance of one pixel. */
static float excess_along(const SampleGrid *samples, size_t frame, const Rgb *excess, double noise,
                          double *variance) {
    double along = 0, length = 0, weights = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const float light = brightness(sampled_light(samples, frame, k)),
                    weight = is_well_lit(samples, k)
                                 ? max_f(light - MOSTLY_BOUNCED * brightness(samples->flood[k]), 0)
                                 : 0;
        along += weight * brightness(excess[k]);
        length += weight * light;
        weights += square(weight);
    }
    *variance = length > 0 ? noise * weights / (length * length) : INFINITY;
    return (float)(along / length);
}

/* A gain that is less certain than this is left alone. More corrects dim slides too, but adds
 * noise. */
static const double MOST_GAIN_VARIANCE = 0.01;

/* Frames that do not overlap each have pixels of their own. Gauss-Seidel sweeps scale each frame,
 * to make the sum right on those. */
static void estimate_own_gains(const SampleGrid *samples, const Group *group, Rgb *excess,
                               Estimate *gains) {
    const size_t pixels = sample_count(samples), end = group->first + group->count;
    sampled_sum(samples, group, excess);
    for (size_t k = 0; k < pixels; k++)
        excess[k] -= samples->flood[k];
    for (size_t frame = group->first; frame < end; frame++)
        gains[frame].value = 1; /* For now, the frame's scale. */
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double noise = 0, lit = 1e-30, floods = 1e-30;
        for (size_t k = 0; k < pixels; k++)
            if (is_well_lit(samples, k))
                noise += square(brightness(excess[k])),
                    floods += square(brightness(samples->flood[k])), lit++;
        const double bias = noise / floods; /* The weights have the frames' own noise in them. */
        for (size_t frame = group->first; frame < end; frame++) {
            double variance;
            const float step = excess_along(samples, frame, excess, noise / lit, &variance);
            const float scale = gains[frame].value,
                        next = variance < MOST_GAIN_VARIANCE
                                   ? clamp_f(scale - step, scale / 4, scale * 4)
                                   : scale;
            for (size_t k = 0; next != scale && k < pixels; k++)
                excess[k] += (next - scale) * sampled_light(samples, frame, k);
            gains[frame] = (Estimate){
                next, variance < MOST_GAIN_VARIANCE ? (float)(variance + bias * bias) : INFINITY};
        }
    }
    for (size_t frame = group->first; frame < end; frame++)
        gains[frame].value = logf(samples->frames.items[frame].gain / gains[frame].value);
}

/* Stripes that are too fine for the camera look like their inverse. */
static bool look_alike(const SampleGrid *samples, const Group *group) {
    double difference = 0, sum = 0;
    for (size_t k = 0; group->count == 2 && k < sample_count(samples); k++) {
        const float a = brightness(sampled_light(samples, group->first, k)),
                    b = brightness(sampled_light(samples, group->first + 1, k));
        if (is_well_lit(samples, k))
            difference += square(a - b), sum += square(a + b);
    }
    return difference < 0.25 * sum;
}

static bool find_gains(Context *ctx, SampleGrid *samples, Estimate *estimates, float *scratch) {
    SCOPED_MEMORY Rgb *sum = sampled_pictures(ctx, samples, 1);
    if (!sum)
        return false;
    const size_t count = samples->frames.count;
    for (size_t frame = 0; frame < count; frame++)
        estimates[frame] = (Estimate){0, INFINITY};
    for (size_t g = 0; g < samples->groups.count; g++) {
        const Group *group = &samples->groups.items[g];
        (group->whites > 1 || is_white(group) || look_alike(samples, group)
             ? estimate_common_gain
             : estimate_own_gains)(samples, group, sum, estimates);
    }

    /* Each estimate is relative to the white frames, whose own gains are no better than the rest.
     */
    float centre;
    float spread = true_spread(estimates, count, scratch, &centre);
    spread = max_f(spread, flat_spread(samples, 1, estimates));
    if (fabsf(centre) > EXPOSURE_SHIFT) /* The camera exposed the white frames differently. */
        spread = max_f(spread, fabsf(centre)), centre = 0;
    samples->flicker = spread > STEADY ? spread : 0;
    for (size_t frame = 0; frame < count; frame++)
        samples->frames.items[frame].gain =
            spread > STEADY ? expf(shrunk(estimates[frame], centre, spread) - centre) : 1;
    return true;
}

bool calibrate(Context *ctx, SampleGrid *samples) {
    SCOPED_MEMORY Estimate *estimates = allocate(ctx, samples->frames.count, sizeof(Estimate));
    SCOPED_MEMORY float *scratch = allocate(ctx, samples->frames.count, sizeof(float));
    if (!estimates || !scratch || !update_flats(ctx, samples))
        return false;
    for (int round = 0; round < ROUNDS && sample_count(samples) >= FEWEST_PIXELS; round++) {
        if (!fit_tone(ctx, samples) || !update_flats(ctx, samples) ||
            !find_ambient_gains(ctx, samples, estimates, scratch) || !update_flats(ctx, samples) ||
            !find_gains(ctx, samples, estimates, scratch) || !update_flats(ctx, samples))
            return false;
        if (samples->tone.strength == 0 && samples->flicker == 0 && samples->ambient_flicker == 0)
            break;
    }
    return true;
}

/* Of a pixel's brightness, and of one of its channels. */
typedef struct {
    double brightness, channel;
} Variance;

static void add_square(Variance *squares, Rgb deviation) {
    squares->brightness += square(brightness(deviation));
    squares->channel += dot(deviation, deviation) / 3;
}

static Variance mean_square(Variance squares, double count) {
    return count > 0 ? (Variance){squares.brightness / count, squares.channel / count}
                     : (Variance){0};
}

static Rgb deviation_at(const SampleGrid *samples, size_t frame, const Rgb *mean, size_t k) {
    return sampled_light(samples, frame, k) - (mean ? mean[k] : BLACK);
}

/* What two pixels a little apart have in common is not noise, but bands or some other gain. The
 * flicker of the whole projector, or of the room, does not count, but a change of its colour does.
 */
static Variance shared_squares(const SampleGrid *samples, size_t frame, const Rgb *mean) {
    enum { APART = 2 };
    const size_t width = samples->size.width, pixels = sample_count(samples);
    double A[4] = {0}, x[2] = {0}, squares = 0;
    Variance shared[2] = {0}; /* Across, and down. */
    for (size_t k = 0; k < pixels; k++)
        add_equation(A, x, 2,
                     (double[]){brightness(samples->flood[k]), brightness(samples->black[k])},
                     brightness(deviation_at(samples, frame, mean, k)), 1);
    cholesky_factor(A, 2);
    cholesky_solve(A, 2, x);
    for (size_t k = APART * width; k < pixels; k++) {
        const size_t places[] = {k, k - APART, k - APART * width};
        Rgb rest[3];
        for (size_t m = 0; m < 3; m++)
            rest[m] = deviation_at(samples, frame, mean, places[m]) -
                      (float)x[0] * samples->flood[places[m]] -
                      (float)x[1] * samples->black[places[m]];
        for (size_t axis = X; axis <= Y; axis++) {
            const double product = dot(rest[0], rest[1 + axis]) / 3;
            shared[axis].brightness += brightness(rest[0]) * brightness(rest[1 + axis]);
            shared[axis].channel += product, squares += product * product;
        }
    }
    const Variance most = shared[shared[Y].channel > shared[X].channel];
    return most.channel > 4 * sqrt(squares / 2) ? most : (Variance){0};
}

/* The mean variance of the black frames, or of the white ones, about their mean: of their noise,
 * and in `shared` of the rest. */
static Variance flat_variance(const SampleGrid *samples, float coverage, const Rgb *mean,
                              double *shared) {
    Variance squares = {0}, common = {0};
    double frames = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++) {
        if (samples->frames.items[frame].coverage != coverage)
            continue;
        for (size_t k = 0; k < sample_count(samples); k++)
            add_square(&squares, deviation_at(samples, frame, mean, k));
        const Variance own = shared ? shared_squares(samples, frame, mean) : (Variance){0};
        common.brightness += own.brightness, common.channel += own.channel, frames++;
    }
    const double count = (frames - 1) * (double)sample_count(samples);
    if (shared && count > 0)
        *shared = fmin(common.channel, squares.channel) / count;
    return mean_square((Variance){fmax(squares.brightness - common.brightness, 0),
                                  fmax(squares.channel - common.channel, 0)},
                       count);
}

/* The same for the sums of slides and their inverses, from each pair to the next. */
static Variance pair_variance(const SampleGrid *samples) {
    Variance squares = {0};
    double pairs = 0;
    for (size_t g = 1; g < samples->groups.count; g++) {
        const Group *last = &samples->groups.items[g - 1];
        if (last[0].count != 2 || last[1].count != 2)
            continue;
        pairs++;
        for (size_t k = 0; k < sample_count(samples); k++)
            if (!samples->saturated[k])
                add_square(&squares, pair_change(samples, last, k));
    }
    return mean_square(squares, 2 * pairs * (double)sample_count(samples));
}

Noise measure_noise(const SampleGrid *samples) {
    double shared = 0;
    const Variance black = flat_variance(samples, 0, NULL, NULL),
                   white = count_flats(samples, 1) > 1
                               ? flat_variance(samples, 1, samples->flood, &shared)
                               : pair_variance(samples);
    const float dark = (float)black.brightness, lit = (float)white.brightness,
                slope = max_f(lit - dark, 0) / max_f(sampled_mean(samples, samples->flood), 1e-20f);
    return (Noise){dark - slope * sampled_mean(samples, samples->black), slope, dark / 4,
                   (float)(black.channel + white.channel) / max_f(dark + lit, 1e-30f),
                   (float)sqrt(shared) / max_f(sampled_mean(samples, samples->flood), 1e-20f)};
}
