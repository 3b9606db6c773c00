/* Each group's sum is linear in the tone's corrections, and must equal the mean of all the sums.
 * Flattening the noise would pass for a fit. So each patch is split like a chessboard: the sum of
 * its halves gives the equations, and their difference gives the noise's part in those. */
#include "acquire/calibrate/calibrate.h"

#include "acquire/calibrate/grid.h"
#include "base/math/cholesky.h"
#include "image/compare.h"

enum { PATCH = 4, ROUNDS = 6, KNOTS = TONE_KNOTS, MOST_GROUPS = 40, FEWEST_PATCHES = 16 };

/* A curve must change some value by this much of white, and remove this share of the misfit. */
static const float LEAST_STRENGTH = 0.005f, LEAST_BENEFIT = 0.2f;
static const double STIFFNESS = 3e-6;

/* How much of a patch's light each knot accounts for, in one channel. They sum to the light. */
typedef struct {
    float knots[KNOTS];
} Terms;

static double total_of(const Terms *terms) {
    double sum = 0;
    for (int m = 0; m < KNOTS; m++)
        sum += terms->knots[m];
    return sum;
}

static void add_terms(Terms *to, const Terms *from, double weight) {
    for (int m = 0; m < KNOTS; m++)
        to->knots[m] += (float)weight * from->knots[m];
}

typedef struct {
    const SampleGrid *samples;
    Tone tone;
    Grid patches;
    size_t rows; /* [half][patch][channel] */
} ToneFit;

static void add_frame(const ToneFit *fit, size_t frame, float weight, Terms *terms) {
    const Rgb *values = sampled_frame(fit->samples, frame);
    weight /= fit->tone.top * PATCH * PATCH;
    for (size_t k = 0; k < sample_count(fit->samples); k++) {
        const size_t width = fit->samples->size.width, half = (k % width + k / width) % 2;
        Terms *patch = terms + half * fit->rows / 2 + 3 * (size_t)grid_square(&fit->patches, k);
        for (int c = 0; c < 3 && !fit->samples->saturated[k]; c++) {
            const float place = tone_place(&fit->tone, values[k][c]), part = place - floorf(place);
            patch[c].knots[(int)place] += weight * values[k][c] * (1 - part);
            patch[c].knots[(int)place + 1] += weight * values[k][c] * part;
        }
    }
}

static void add_black(const ToneFit *fit, Terms *black) {
    const SampleGrid *samples = fit->samples;
    float count = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        count += (float)(samples->frames.items[frame].coverage == 0);
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        if (samples->frames.items[frame].coverage == 0)
            add_frame(fit, frame, 1 / count, black);
}

static void add_group(const ToneFit *fit, const Group *group, const Terms *black, Terms *sum) {
    float blacks = 0;
    for (size_t frame = group->first; frame < group->first + group->count; frame++) {
        const Exposure *exposure = &fit->samples->frames.items[frame];
        const float weight = 1 / (exposure->gain * (float)group->whites);
        add_frame(fit, frame, weight, sum);
        blacks += weight * (1 + exposure->ambient_gain);
    }
    for (size_t row = 0; row < fit->rows; row++)
        add_terms(&sum[row], &black[row], -blacks);
}

/* Takes out of each knot's column whatever multiple of `along` it holds, and returns those. */
static Terms project_out(const ToneFit *fit, const float *along, Terms *terms) {
    Terms share = {0};
    double length = 1e-30;
    for (size_t row = 0; row < fit->rows; row++) {
        add_terms(&share, &terms[row], along[row]);
        length += square(along[row]);
    }
    Terms multiples = {0};
    add_terms(&multiples, &share, 1 / length);
    for (size_t row = 0; row < fit->rows; row++)
        add_terms(&terms[row], &multiples, -along[row]);
    return multiples;
}

/* The inverse of a group's noise. The black frame's adds up over its frames. Where stray light
 * outweighs the sum, flattening the curve at black would pass for a fit. */
static double weight_of(const Group *group, float room_light) {
    const double blacks = (double)group->count / group->whites;
    return blacks > 4 && blacks * room_light > 1
               ? 0
               : 1 / (1.0 / group->whites + (0.002 + room_light) * blacks * blacks / group->whites +
                      0.02);
}

typedef struct {
    double A[KNOTS * KNOTS], b[KNOTS], misfit, weight;
} Equations;

static void add_differences(const ToneFit *fit, const Terms *differences, double weight, float sign,
                            Equations *equations) {
    for (size_t row = 0; row < fit->rows / 2; row++) {
        double terms[KNOTS], difference = 0;
        for (int m = 0; m < KNOTS; m++)
            difference += terms[m] =
                differences[row].knots[m] + sign * differences[row + fit->rows / 2].knots[m];
        add_equation(equations->A, equations->b, KNOTS, terms, -difference, weight);
        equations->misfit += weight * difference * difference;
        equations->weight += weight;
    }
}

/* Returns the share of the misfit that the corrections remove. They keep the flood's total. */
static double solve(const ToneFit *fit, const Terms *flood, const Equations *data,
                    const Equations *noise, double *x) {
    Equations all = *data;
    double row[KNOTS] = {0};
    for (size_t k = 0; k < fit->rows; k++)
        for (int m = 0; m < KNOTS; m++)
            row[m] += flood[k].knots[m] / ((double)fit->rows / 2);
    add_equation(all.A, all.b, KNOTS, row, 0, 100 * data->weight);
    for (int m = 1; m + 1 < KNOTS; m++) {
        memset(row, 0, sizeof row);
        row[m - 1] = row[m + 1] = 1, row[m] = -2;
        add_equation(all.A, all.b, KNOTS, row, 0, STIFFNESS * data->weight * m / KNOTS);
    }
    for (int m = 0; m < KNOTS; m++)
        all.A[m * KNOTS + m] += 1e-4 * STIFFNESS * data->weight;
    cholesky_factor(all.A, KNOTS);
    memset(x, 0, sizeof all.b);
    for (int round = 0; round < ROUNDS; round++) { /* Towards (A - noise's A) x = b - noise's b. */
        for (int m = 0; m < KNOTS; m++) {
            row[m] = all.b[m] - noise->b[m];
            for (int n = 0; n < KNOTS; n++)
                row[m] += noise->A[m > n ? m * KNOTS + n : n * KNOTS + m] * x[n];
        }
        cholesky_solve(all.A, KNOTS, row);
        memcpy(x, row, sizeof row);
    }
    double removed = 0;
    for (int m = 0; m < KNOTS; m++)
        removed += x[m] * (data->b[m] - noise->b[m]);
    return removed / (data->misfit + 1e-8 * data->weight);
}

/* Of the gains that the groups would need under these corrections. A camera that sharpens its
 * pictures suggests a false curve, which shows by making them vary. */
static double gain_variance(const SampleGrid *samples, const Terms *gains, size_t groups,
                            const double *x) {
    double sum = 0, squares = 0;
    for (size_t g = 0; g < groups; g++) {
        double gain = 1;
        for (int m = 0; m < KNOTS; m++)
            gain += gains[g].knots[m] * (1 + x[m]);
        gain *= samples->frames.items[samples->groups.items[g].first].gain;
        sum += gain / (double)groups, squares += gain * gain / (double)groups;
    }
    return squares - sum * sum;
}

/* Scales the curve to keep the step from `black` to `white`. It stays linear unless the curve rises
 * all the way. */
static Tone tone_of(float top, const double *x, float black, float white) {
    Tone tone = {top, .strength = 1};
    for (int m = 0; m < KNOTS; m++)
        tone.corrections[m] = (float)x[m];
    const float scale = (white - black) / (tone_undo(&tone, white) - tone_undo(&tone, black));
    for (int m = 0; m < KNOTS; m++)
        tone.corrections[m] = max_f(1 + tone.corrections[m], 0.01f) * scale - 1;
    float strength = 0, last = 0;
    for (int step = 1; step <= 32; step++) {
        const float value = white * (float)step / 32, light = tone_undo(&tone, value);
        if (!(light > last))
            return (Tone){0};
        strength = max_f(fabsf(light - value) / white, strength);
        last = light;
    }
    tone.strength = strength;
    return strength > LEAST_STRENGTH ? tone : (Tone){0};
}

/* Of the mean of the white frames, as they were photographed. */
static float raw_white(const SampleGrid *samples, float *scratch) {
    float count = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++) {
        if (samples->frames.items[frame].coverage < 1)
            continue;
        count++;
        for (size_t k = 0; k < sample_count(samples); k++)
            store3(scratch + 3 * k,
                   lerp(load3(scratch + 3 * k), sampled_frame(samples, frame)[k], 1 / count));
    }
    return percentile(scratch, 3 * sample_count(samples), 0.99);
}

/* The curve runs to this many times white. More leaves fewer knots for the usual values. */
static const float HEADROOM = 1.2f;

bool fit_tone(Context *ctx, SampleGrid *samples) {
    ToneFit fit = {samples, .patches = grid_of(samples->size, PATCH)};
    const size_t rows = fit.rows = 6 * (size_t)grid_count(&fit.patches),
                 groups = min_size(samples->groups.count, MOST_GROUPS);
    size_t sums_of_slides = 0;
    for (size_t g = 0; g < groups; g++)
        sums_of_slides += samples->groups.items[g].count > 1;
    if (sums_of_slides == 0 || grid_count(&fit.patches) < FEWEST_PATCHES)
        return true;
    SCOPED_MEMORY Terms *black = allocate(ctx, (2 + groups) * rows, sizeof(Terms));
    SCOPED_MEMORY float *scratch = allocate(ctx, 3 * sample_count(samples), sizeof(float));
    if (!black || !scratch)
        return false;
    const float white = raw_white(samples, scratch),
                room_light = max_f(sampled_mean(samples, samples->black), 0) / samples->white;
    if (!(white > 0))
        return true;
    fit.tone.top = HEADROOM * white;

    Terms *flood = black + rows, *sums = flood + rows;
    double total = 0;
    add_black(&fit, black);
    for (size_t g = 0; g < groups; g++)
        total += weight_of(&samples->groups.items[g], room_light);
    for (size_t g = 0; g < groups; g++) {
        add_group(&fit, &samples->groups.items[g], black, sums + g * rows);
        for (size_t row = 0; row < rows; row++)
            add_terms(&flood[row], &sums[g * rows + row],
                      weight_of(&samples->groups.items[g], room_light) / total);
    }

    /* A group's gain and room light may still be off, so its difference is free to hold any
     * multiple of the flood and of the black frame. The second is made orthogonal to the first. */
    float *lit = scratch, *stray = scratch + rows;
    double along = 0, length = 1e-30;
    for (size_t row = 0; row < rows; row++) {
        lit[row] = (float)total_of(&flood[row]), stray[row] = (float)total_of(&black[row]);
        along += lit[row] * stray[row], length += square(lit[row]);
    }
    for (size_t row = 0; row < rows; row++)
        stray[row] -= (float)(along / length) * lit[row];

    Terms gains[MOST_GROUPS];
    Equations equations = {0}, noise = {0};
    for (size_t g = 0; g < groups; g++) {
        Terms *difference = sums + g * rows;
        for (size_t row = 0; row < rows; row++)
            add_terms(&difference[row], &flood[row], -1);
        gains[g] = project_out(&fit, lit, difference);
        project_out(&fit, stray, difference);
        const double weight = weight_of(&samples->groups.items[g], room_light);
        add_differences(&fit, difference, weight, 1, &equations);
        add_differences(&fit, difference, weight, -1, &noise);
    }
    double x[KNOTS];
    const bool helps = solve(&fit, flood, &equations, &noise, x) > LEAST_BENEFIT &&
                       gain_variance(samples, gains, groups, x) <
                           2 * gain_variance(samples, gains, groups, (double[KNOTS]){0}) + 1e-4;
    samples->tone = helps
                        ? tone_of(fit.tone.top, x,
                                  max_f(sampled_mean(samples, sampled_frame(samples, 0)), 0), white)
                        : (Tone){0};
    return true;
}

/* The white frame's level, which no curve changes. */
static float level_of_white(const SampleGrid *samples) {
    return samples->white * samples->frames.items[1].gain + sampled_mean(samples, samples->black);
}

void open_tone(SampleGrid *samples) {
    if (samples->tone.strength == 0)
        samples->tone = (Tone){HEADROOM * level_of_white(samples), .strength = 1};
}

void close_tone(SampleGrid *samples) {
    double x[KNOTS];
    for (int m = 0; m < KNOTS; m++)
        x[m] = samples->tone.corrections[m];
    samples->tone =
        tone_of(samples->tone.top, x, max_f(sampled_mean(samples, sampled_frame(samples, 0)), 0),
                samples->tone.top / HEADROOM);
}
