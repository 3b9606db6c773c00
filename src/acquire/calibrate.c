#include "acquire/calibrate.h"

#include "acquire/estimate.h"
#include "acquire/patch_fit.h"
#include "acquire/tone_fit.h"
#include "image/compare.h"

enum { ROUNDS = 3, SWEEPS = 8, FEWEST_PIXELS = 64, MANY_FRAMES = 16 };

/* Room light below this fraction of white is taken as steady. */
static const float DARK_ROOM = 0.003f;

/* A slide that lights at most this share of the projector shows the room. */
static const float DARK_SLIDE = 0.3f;

/* About this share of a picture's light is bounced so evenly that it passes for room light. */
static const float EVEN_BOUNCE = 0.05f;

static bool is_white(const Group *group) { return group->count == 1; }

bool update_flats(Context *ctx, Survey *survey) {
    const size_t pixels = survey_count(survey);
    SCOPED_MEMORY float *values = allocate(ctx, 3 * pixels, sizeof(float));
    if (!values)
        return false;
    float blacks = 0, whites = 0;
    for (size_t frame = 0; frame < survey->frames.count; frame++) {
        if (survey->frames.items[frame].coverage > 0)
            continue;
        blacks++;
        for (size_t k = 0; k < pixels; k++)
            survey->black[k] =
                lerp(survey->black[k], tone_undo_rgb(&survey->tone, survey_frame(survey, frame)[k]),
                     1 / blacks);
    }
    for (size_t g = 0; g < survey->groups.count; g++) {
        if (!is_white(&survey->groups.items[g]))
            continue;
        whites++;
        for (size_t k = 0; k < pixels; k++)
            survey->flood[k] =
                lerp(survey->flood[k], survey_light(survey, survey->groups.items[g].first, k),
                     1 / whites);
    }
    for (size_t k = 0; k < pixels; k++)
        store3(values + 3 * k, survey->flood[k]);
    const float white = percentile(values, 3 * pixels, 0.99);
    survey->white = white > 0 ? white : max_f(percentile(values, 3 * pixels, 1), 1e-20f);
    return true;
}

/* The pixels that a slide does not light show the room. `light` has the black frame taken off. */
static bool estimate_room(Context *ctx, const Survey *survey, const Rgb *light, Estimate *room) {
    Coefficients fit;
    if (!fit_patches(ctx, survey, &(PatchFit){light, {survey->black}, {1}, .shyness = 16}, &fit))
        return false;
    const float black = survey_mean(survey, survey->black),
                leak = EVEN_BOUNCE * (survey_mean(survey, light) / black - fit.value[0]);
    *room = (Estimate){fit.value[0], fit.variance[0] + square(leak)};
    return true;
}

bool has_room_light(const Survey *survey) {
    return survey_mean(survey, survey->black) > DARK_ROOM * survey->white;
}

static float count_flats(const Survey *survey, float coverage) {
    float count = 0;
    for (size_t frame = 0; frame < survey->frames.count; frame++)
        count += (float)(survey->frames.items[frame].coverage == coverage);
    return count;
}

/* Of the estimates of the black frames, or of the white ones. Their mean is about 0. */
static float flat_spread(const Survey *survey, float coverage, const Estimate *estimates) {
    float squares = 0;
    for (size_t frame = 0; frame < survey->frames.count; frame++)
        if (survey->frames.items[frame].coverage == coverage)
            squares += square(estimates[frame].value) - 9 * estimates[frame].variance;
    return safe_sqrt(squares / max_f(count_flats(survey, coverage) - 1, 1));
}

/* A blurred lattice lights everything, which passes for room light. But over many frames the gains
 * average out, so the room has only what their sum has beyond the flood. */
static void recentre(const Survey *survey, const Group *group, const float *means,
                     Estimate *rooms) {
    if (group->count < MANY_FRAMES || survey->frames.items[group->first].coverage > DARK_SLIDE)
        return;
    const float black = survey_mean(survey, survey->black);
    float excess = -(float)group->whites * survey_mean(survey, survey->flood) / black;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        excess += means[frame] / black - rooms[frame].value;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        rooms[frame].value += excess / (float)group->count;
}

/* From the sum of one slide and its inverse to that of the next. */
static Rgb pair_change(const Survey *survey, const Group *pair, size_t k) {
    return survey_light(survey, pair[1].first, k) + survey_light(survey, pair[1].first + 1, k) -
           survey_light(survey, pair[0].first, k) - survey_light(survey, pair[0].first + 1, k);
}

/* Pairs of slides can show that the room is steady, where bounced light would suggest it is not. */
static bool test_steadiness(Context *ctx, const Survey *survey, Rgb *change, bool *is_steady) {
    float pairs = 0, squares = 0;
    for (const Group *pair = survey->groups.items;
         pair + 1 < survey->groups.items + survey->groups.count; pair++) {
        if (pair[0].count != 2 || pair[1].count != 2)
            continue;
        for (size_t k = 0; k < survey_count(survey); k++)
            change[k] = pair_change(survey, pair, k);
        Coefficients fit;
        if (!fit_patches(ctx, survey, &(PatchFit){change, {survey->flood, survey->black}, {1, 1}},
                         &fit))
            return false;
        squares += square(fit.value[1]) - 4 * fit.variance[1], pairs++;
    }
    *is_steady = pairs >= 3 && squares < 4 * pairs * square(STEADY);
    return true;
}

static bool find_rooms(Context *ctx, Survey *survey, Estimate *estimates, float *scratch) {
    SCOPED_MEMORY Rgb *light = survey_pictures(ctx, survey, 1);
    bool is_steady = !has_room_light(survey);
    if (!light || (!is_steady && survey->room_flicker == 0 &&
                   !test_steadiness(ctx, survey, light, &is_steady)))
        return false;
    if (is_steady)
        return true;
    const size_t count = survey->frames.count;
    for (size_t frame = 0; frame < count; frame++) {
        estimates[frame] = (Estimate){0, INFINITY};
        if (survey->frames.items[frame].coverage > DARK_SLIDE)
            continue;
        for (size_t k = 0; k < survey_count(survey); k++)
            light[k] =
                tone_undo_rgb(&survey->tone, survey_frame(survey, frame)[k]) - survey->black[k];
        scratch[frame] = survey_mean(survey, light);
        if (!estimate_room(ctx, survey, light, &estimates[frame]))
            return false;
    }
    for (size_t g = 0; g < survey->groups.count; g++)
        recentre(survey, &survey->groups.items[g], scratch, estimates);
    float centre;
    float spread = true_spread(estimates, count, scratch, &centre);
    if (count_flats(survey, 0) > 1) /* They are few, but exact. */
        spread = max_f(spread, flat_spread(survey, 0, estimates)), centre = 0;
    survey->room_flicker = spread > STEADY ? spread : 0;
    for (size_t frame = 0; frame < count; frame++)
        survey->frames.items[frame].room =
            spread > STEADY ? shrunk(estimates[frame], centre, spread) : 0;
    return true;
}

bool find_room(Context *ctx, const Survey *survey, const Image *picture, float *room) {
    *room = 0;
    if (survey->room_flicker == 0)
        return true;
    SCOPED_MEMORY Rgb *light = survey_pictures(ctx, survey, 1);
    Estimate estimate;
    for (size_t k = 0; light && k < survey_count(survey); k++)
        light[k] =
            tone_undo_rgb(&survey->tone, image_rgb(picture, survey->pixels[k])) - survey->black[k];
    if (!light || !estimate_room(ctx, survey, light, &estimate))
        return false;
    *room = shrunk(estimate, 0, survey->room_flicker);
    return true;
}

/* Frames that overlap cannot be told apart by their sum, so they share one gain. */
static void estimate_common_gain(const Survey *survey, const Group *group, Rgb *sum,
                                 Estimate *gains) {
    survey_sum(survey, group, sum);
    double along = 0, length = 0, squares = 0;
    for (size_t k = 0; k < survey_count(survey); k++)
        if (!survey->saturated[k]) {
            along += dot(sum[k], survey->flood[k]);
            length += dot(survey->flood[k], survey->flood[k]);
            squares += dot(sum[k], sum[k]);
        }
    if (length == 0) /* Every pixel saturates, so none tells the gain. */
        return;
    /* Shot noise is greatest in the bright pixels that the fit leans on, so each residual counts by
     * its pixel's light. Noise in the flood also biases the fit, by its share of the flood's
     * square. */
    double leverage = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        const Rgb flood = survey->flood[k],
                  error = flood * (sum[k] - (float)(along / length) * flood);
        leverage += survey->saturated[k] ? 0 : dot(error, error);
    }
    const double noise = fmax(squares - along * along / length, 0) / length,
                 variance = leverage / (length * length) + noise * noise;
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        gains[frame] =
            (Estimate){logf(survey->frames.items[frame].gain * (float)fmax(along / length, 0.01)),
                       (float)variance};
}

/* How many times the frame the excess holds. A pixel counts by how far it stands above the rest of
 * the frame. `noise` is the variance of one pixel. */
static float excess_along(const Survey *survey, size_t frame, const Rgb *excess, double noise,
                          double *variance) {
    double along = 0, length = 0, weights = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        const float light = brightness(survey_light(survey, frame, k)),
                    weight = is_well_lit(survey, k)
                                 ? max_f(light - 0.1f * brightness(survey->flood[k]), 0)
                                 : 0;
        along += weight * brightness(excess[k]);
        length += weight * light;
        weights += square(weight);
    }
    *variance = length > 0 ? noise * weights / (length * length) : INFINITY;
    return (float)(along / length);
}

/* Frames that do not overlap each have pixels of their own. Gauss-Seidel sweeps scale each frame,
 * to make the sum right on those. */
static void estimate_own_gains(const Survey *survey, const Group *group, Rgb *excess,
                               Estimate *gains) {
    const size_t pixels = survey_count(survey), end = group->first + group->count;
    survey_sum(survey, group, excess);
    for (size_t k = 0; k < pixels; k++)
        excess[k] -= survey->flood[k];
    for (size_t frame = group->first; frame < end; frame++)
        gains[frame].value = 1; /* For now, the frame's scale. */
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double noise = 0, lit = 1e-30, floods = 1e-30;
        for (size_t k = 0; k < pixels; k++)
            if (is_well_lit(survey, k))
                noise += square(brightness(excess[k])),
                    floods += square(brightness(survey->flood[k])), lit++;
        const double bias = noise / floods; /* The weights have the frames' own noise in them. */
        for (size_t frame = group->first; frame < end; frame++) {
            double variance;
            const float step = excess_along(survey, frame, excess, noise / lit, &variance);
            const float scale = gains[frame].value,
                        next =
                            variance < 0.01 ? clamp_f(scale - step, scale / 4, scale * 4) : scale;
            for (size_t k = 0; next != scale && k < pixels; k++)
                excess[k] += (next - scale) * survey_light(survey, frame, k);
            gains[frame] =
                (Estimate){next, variance < 0.01 ? (float)(variance + bias * bias) : INFINITY};
        }
    }
    for (size_t frame = group->first; frame < end; frame++)
        gains[frame].value = logf(survey->frames.items[frame].gain / gains[frame].value);
}

/* Stripes that are too fine for the camera look like their inverse. */
static bool look_alike(const Survey *survey, const Group *group) {
    double difference = 0, sum = 0;
    for (size_t k = 0; group->count == 2 && k < survey_count(survey); k++) {
        const float a = brightness(survey_light(survey, group->first, k)),
                    b = brightness(survey_light(survey, group->first + 1, k));
        if (is_well_lit(survey, k))
            difference += square(a - b), sum += square(a + b);
    }
    return difference < 0.25 * sum;
}

static bool find_gains(Context *ctx, Survey *survey, Estimate *estimates, float *scratch) {
    SCOPED_MEMORY Rgb *sum = survey_pictures(ctx, survey, 1);
    if (!sum)
        return false;
    const size_t count = survey->frames.count;
    for (size_t frame = 0; frame < count; frame++)
        estimates[frame] = (Estimate){0, INFINITY};
    for (size_t g = 0; g < survey->groups.count; g++) {
        const Group *group = &survey->groups.items[g];
        (group->whites > 1 || is_white(group) || look_alike(survey, group)
             ? estimate_common_gain
             : estimate_own_gains)(survey, group, sum, estimates);
    }

    /* Each estimate is relative to the white frames, whose own gains are no better than the rest.
     */
    float centre;
    float spread = true_spread(estimates, count, scratch, &centre);
    spread = max_f(spread, flat_spread(survey, 1, estimates));
    if (fabsf(centre) > EXPOSURE_SHIFT) /* The camera exposed the white frames differently. */
        spread = max_f(spread, fabsf(centre)), centre = 0;
    survey->flicker = spread > STEADY ? spread : 0;
    for (size_t frame = 0; frame < count; frame++)
        survey->frames.items[frame].gain =
            spread > STEADY ? expf(shrunk(estimates[frame], centre, spread) - centre) : 1;
    return true;
}

bool calibrate(Context *ctx, Survey *survey) {
    SCOPED_MEMORY Estimate *estimates = allocate(ctx, survey->frames.count, sizeof(Estimate));
    SCOPED_MEMORY float *scratch = allocate(ctx, survey->frames.count, sizeof(float));
    if (!estimates || !scratch || !update_flats(ctx, survey))
        return false;
    for (int round = 0; round < ROUNDS && survey_count(survey) >= FEWEST_PIXELS; round++) {
        if (!fit_tone(ctx, survey) || !update_flats(ctx, survey) ||
            !find_rooms(ctx, survey, estimates, scratch) || !update_flats(ctx, survey) ||
            !find_gains(ctx, survey, estimates, scratch) || !update_flats(ctx, survey))
            return false;
        if (survey->tone.strength == 0 && survey->flicker == 0 && survey->room_flicker == 0)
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

/* The mean variance of the black frames, or of the white ones, about their mean. */
static Variance flat_variance(const Survey *survey, float coverage, const Rgb *mean) {
    Variance squares = {0};
    double frames = 0;
    for (size_t frame = 0; frame < survey->frames.count; frame++) {
        const bool is_flat = survey->frames.items[frame].coverage == coverage;
        for (size_t k = 0; is_flat && k < survey_count(survey); k++)
            add_square(&squares, survey_light(survey, frame, k) - (mean ? mean[k] : BLACK));
        frames += is_flat;
    }
    return mean_square(squares, (frames - 1) * (double)survey_count(survey));
}

/* The same for the sums of slides and their inverses, from each pair to the next. */
static Variance pair_variance(const Survey *survey) {
    Variance squares = {0};
    double pairs = 0;
    for (size_t g = 1; g < survey->groups.count; g++) {
        const Group *last = &survey->groups.items[g - 1];
        if (last[0].count != 2 || last[1].count != 2)
            continue;
        pairs++;
        for (size_t k = 0; k < survey_count(survey); k++)
            if (!survey->saturated[k])
                add_square(&squares, pair_change(survey, last, k));
    }
    return mean_square(squares, 2 * pairs * (double)survey_count(survey));
}

Noise measure_noise(const Survey *survey) {
    const Variance black = flat_variance(survey, 0, NULL),
                   white = count_flats(survey, 1) > 1 ? flat_variance(survey, 1, survey->flood)
                                                      : pair_variance(survey);
    const float dark = (float)black.brightness, lit = (float)white.brightness,
                slope = max_f(lit - dark, 0) / max_f(survey_mean(survey, survey->flood), 1e-20f);
    return (Noise){dark - slope * survey_mean(survey, survey->black), slope, dark / 4,
                   (float)(black.channel + white.channel) / max_f(dark + lit, 1e-30f)};
}
