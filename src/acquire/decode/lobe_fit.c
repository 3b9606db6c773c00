#include "acquire/decode/lobe_fit.h"

enum { MOST_STEPS = 5, PAIR_ROUNDS = 3 };

/* No light is known better than this share of white. */
static const float LEAST_NOISE = 2e-4f;

/* Bounced light hardly follows stripes whose coarseness is below this. */
static const float FINE = 0.02f;

/* A blunt lobe pays about this much misfit for its spread alone. */
static const float BLUNT_CREDIT = 6;

/* A step shorter than this, in pixels, is the last. */
static const float SETTLED = 0.1f;

/* Only direct light follows the fine stripes, so their contrast shows roughly how much is bounced.
 */
static float rough_bounced(const LobeModel *model, const Signal *signal, float variance) {
    const Stripes *stripes = &model->stripes;
    float energy = 0;
    for (size_t k = 0; k < stripes->count; k++)
        if (stripes->coarseness[k] <= model->fine)
            energy += square(signal->light[k] - signal->flood * stripes->means[k]) - variance;
    return max_f(signal->flood - safe_sqrt(energy / model->fine_energy),
                 model->bounced * signal->flood);
}

static void set_weights(const LobeModel *model, float variance, float bounced, float *weights) {
    static const float CAUTION =
        2; /* Light from a surface nearby follows finer stripes than most. */
    for (size_t k = 0; k < model->stripes.count; k++)
        weights[k] = 1 / (variance + square(CAUTION * bounced) * model->stripes.coarseness[k]);
}

void weigh_signal(const LobeModel *model, float black, Signal *signal) {
    const float flood = max_f(signal->flood, 0),
                slack = square(model->slack * flood) + square(LEAST_NOISE),
                variance = noise_variance(&model->noise, black + flood / 2) + slack;
    set_weights(model, variance, rough_bounced(model, signal, variance), signal->weights);
    signal->flood_weight =
        model->knows_flood ? 1 / (noise_variance(&model->noise, black + flood) + slack) : 0;
}

void lobe_model_aim(LobeModel *model) {
    enum { PLACES = 61 };
    static const float USUAL_NOISE = 0.04f;
    Stripes *stripes = &model->stripes;
    model->fine = FINE, model->fine_energy = 1e-20f;
    for (const Axis *axis = stripes->axes; axis < stripes->axes + 2; axis++) {
        float finest = axis->count > 0 ? INFINITY : 0; /* A small projector has no finer. */
        for (size_t k = 0; k < axis->count; k++)
            finest = min_f(stripes->coarseness[axis->first + k], finest);
        model->fine = max_f(1.3f * finest, model->fine);
    }
    for (size_t place = 0; place < PLACES; place++) {
        const float part = (float)place / PLACES;
        const DirectLobe lobe = {{part * (float)(stripes->axes[X].extent - 1),
                                  part * (float)(stripes->axes[Y].extent - 1)},
                                 {model->spread[X], model->spread[Y]}};
        float shape[2 * MOST_STRIPES];
        lobe_shape(model, &lobe, shape);
        for (size_t k = 0; k < stripes->count; k++)
            model->fine_energy +=
                stripes->coarseness[k] <= model->fine ? square(shape[k]) / PLACES : 0;
    }
    float weights[2 * MOST_STRIPES];
    set_weights(model, square(USUAL_NOISE), max_f(model->bounced, 0.3f), weights);
    stripes_aim(stripes, model->spread, weights);
}

LobePrior usual_prior(const LobeModel *model, const Signal *signal) {
    const float *spread = model->spread;
    return (LobePrior){
        .spread = {spread[X], spread[Y]},
        .spread_weight = {1 / square(0.7f + spread[X]), 1 / square(0.7f + spread[Y])},
        .bounced = model->bounced * signal->flood,
        .bounced_weight = 1 / square(0.3f * signal->flood + LEAST_NOISE)};
}

/* F, as the stripes and the flood show it together, if no direct light is among them. */
static float plain_flood(const LobeModel *model, const Signal *signal) {
    const float *means = model->stripes.means;
    float along = signal->flood_weight * signal->flood, length = signal->flood_weight + 1e-20f;
    for (size_t k = 0; k < model->stripes.count; k++) {
        along += signal->weights[k] * means[k] * signal->light[k];
        length += signal->weights[k] * square(means[k]);
    }
    return along / length;
}

float plain_misfit(const LobeModel *model, const Signal *signal) {
    const float flood = plain_flood(model, signal);
    float misfit = signal->flood_weight * square(signal->flood - flood);
    for (size_t k = 0; k < model->stripes.count; k++)
        misfit += signal->weights[k] * square(signal->light[k] - flood * model->stripes.means[k]);
    return misfit;
}

/* The normal equations of one axis, for steps in A, F, the place and the spread. */
typedef struct {
    Vec3 rows[4], right;
    float misfit;
} Normal;

static Normal axis_equations(const LobeModel *model, const Signal *signal, int a,
                             const DirectLobe *lobe, float flood) {
    const Axis *axis = &model->stripes.axes[a];
    Trace trace;
    trace_lobe(axis, lobe->at[a], lobe->spread[a], &trace);
    Normal normal = {0};
    for (size_t k = 0; k < axis->count; k++) {
        const size_t slide = axis->first + k;
        const float slope = model->stripes.is_rough[slide] ? 0 : lobe->direct,
                    weight = slide_weight(model, signal, slide, lobe->direct * trace.by_place[k]);
        const Vec3 row = {trace.value[k], model->stripes.means[slide], slope * trace.by_place[k],
                          slope * trace.by_spread[k]},
                   weighted = weight * row;
        const float error = signal->light[slide] - lobe->direct * row[0] - flood * row[1];
        for (int m = 0; m < 4; m++)
            normal.rows[m] += weighted * row[m];
        normal.right += weighted * error;
        normal.misfit += weight * square(error);
    }
    return normal;
}

/* Takes the spread and then the place out of the equations above them. Returns how much of the
 * misfit those two account for. */
static float eliminate(Normal *normal) {
    float explained = 0;
    for (int pivot = 3; pivot >= 2; pivot--) {
        const float inverse = 1 / normal->rows[pivot][pivot];
        explained += square(normal->right[pivot]) * inverse;
        for (int m = 0; m < pivot; m++) {
            const float factor = normal->rows[m][pivot] * inverse;
            normal->rows[m] -= factor * normal->rows[pivot];
            normal->right[m] -= factor * normal->right[pivot];
        }
    }
    return explained;
}

static void add_prior(const LobePrior *prior, const DirectLobe *lobe, int a, Normal *normal) {
    static const float DAMPING = 0.02f, TAILS = 4, FIXED = 1e12f;
    normal->rows[2][2] += prior->at_weight + DAMPING;
    normal->right[2] += prior->at_weight * (prior->at[a] - lobe->at[a]);

    /* A few lobes are far blunter than the rest, so this prior has a Cauchy's tails. */
    const float off = prior->spread[a] - lobe->spread[a],
                squares = prior->spread_weight[a] * off * off,
                weight = prior->spread_weight[a] / (1 + squares / TAILS);
    normal->rows[3][3] += weight;
    normal->right[3] += weight * off;
    normal->misfit += prior->at_weight * square(prior->at[a] - lobe->at[a]) +
                      squares / sqrtf(1 + squares / TAILS);
    if (lobe->spread[a] == 0 && normal->right[3] < 0)
        normal->rows[3][3] = FIXED;
}

/* Returns whether the lobe has settled. Its misfit is then the one after the step. */
static bool step_lobe(const LobeModel *model, const Signal *signal, const LobePrior *prior,
                      DirectLobe *lobe, float *flood) {
    const float excess = prior->bounced - (*flood - lobe->direct),
                short_of = signal->flood - *flood, pull = prior->bounced_weight;
    float AA = pull, AF = -pull, FF = pull + signal->flood_weight, A = -pull * excess,
          F = pull * excess + signal->flood_weight * short_of, explained = 0;
    lobe->misfit = pull * square(excess) + signal->flood_weight * square(short_of);
    Normal normals[2];
    for (int a = X; a <= Y; a++) {
        Normal *normal = &normals[a];
        *normal = axis_equations(model, signal, a, lobe, *flood);
        add_prior(prior, lobe, a, normal);
        explained += eliminate(normal);
        AA += normal->rows[0][0], AF += normal->rows[0][1], FF += normal->rows[1][1];
        A += normal->right[0], F += normal->right[1], lobe->misfit += normal->misfit;
    }
    const float inverse = 1 / max_f(AA * FF - AF * AF, 1e-20f), dA = (FF * A - AF * F) * inverse,
                dF = (AA * F - AF * A) * inverse;
    bool is_settled = fabsf(dA) < 0.15f * lobe->direct;
    for (int a = X; a <= Y; a++) {
        const Vec3 *rows = normals[a].rows, right = normals[a].right;
        const float shift = (right[2] - rows[2][0] * dA - rows[2][1] * dF) / rows[2][2],
                    widening = (right[3] - rows[3][0] * dA - rows[3][1] * dF - rows[3][2] * shift) /
                               rows[3][3],
                    most = 1 + lobe->spread[a];
        is_settled &= fabsf(shift) < SETTLED && fabsf(widening) < 0.25f * most &&
                      lobe->spread[a] + widening > -0.02f;
        lobe->at[a] = clamp_f(lobe->at[a] + clamp_f(shift, -1, 1), 0,
                              (float)model->stripes.axes[a].extent - 1);
        lobe->spread[a] = clamp_f(lobe->spread[a] + clamp_f(widening, -most, most), 0,
                                  SPREADS[SPREAD_LEVELS - 1]);
        lobe->doubt[a] = 1 / rows[2][2];
    }
    lobe->direct = max_f(lobe->direct + dA, 0), *flood += dF;
    lobe->misfit -= is_settled ? explained + dA * A + dF * F : 0;
    return is_settled;
}

void refine_lobe(const LobeModel *model, const Signal *signal, const LobePrior *prior,
                 DirectLobe *lobe) {
    float flood = signal->flood;
    for (int step = 0; step < MOST_STEPS; step++)
        if (step_lobe(model, signal, prior, lobe, &flood) || lobe->direct == 0)
            break;
}

DirectLobe search_lobe(const LobeModel *model, const Signal *signal, float *scores) {
    const float flood = plain_flood(model, signal);
    float contrasts[2 * MOST_STRIPES];
    for (size_t k = 0; k < model->stripes.count; k++)
        contrasts[k] = signal->light[k] - flood * model->stripes.means[k];
    DirectLobe lobe = {.direct = max_f(0.8f * flood, LEAST_NOISE)};
    for (int a = X; a <= Y; a++) {
        lobe.at[a] = stripes_search(&model->stripes.axes[a], contrasts, scores);
        lobe.spread[a] = model->spread[a];
    }
    const LobePrior prior = usual_prior(model, signal);
    DirectLobe blunt = lobe;
    refine_lobe(model, signal, &prior, &lobe);
    if (lobe.direct > 0.7f * flood || model->stripes.has_greys)
        return lobe;

    /* To a sharp lobe, the codes of a blurred one look like a little direct light in one place. */
    for (int a = X; a <= Y; a++)
        blunt.spread[a] = min_f(4 * blunt.spread[a] + 4, SPREADS[SPREAD_LEVELS - 1]);
    refine_lobe(model, signal, &prior, &blunt);
    return blunt.misfit < lobe.misfit + BLUNT_CREDIT ? blunt : lobe;
}

void lobe_shape(const LobeModel *model, const DirectLobe *lobe, float *shape) {
    for (int a = X; a <= Y; a++) {
        const Axis *axis = &model->stripes.axes[a];
        Trace trace;
        trace_lobe(axis, lobe->at[a], lobe->spread[a], &trace);
        for (size_t k = 0; k < axis->count; k++)
            shape[axis->first + k] = trace.value[k];
    }
}

void lobe_filter(const LobeModel *model, const Signal *signal, const DirectLobe *lobes,
                 size_t count, LobeFilter *filter) {
    const size_t slides = model->stripes.count;
    lobe_shape(model, &lobes[0], filter->shapes[0]);
    if (count > 1)
        lobe_shape(model, &lobes[1], filter->shapes[1]);
    Vec3 rows[2 * MOST_STRIPES + 1];
    Vec3 N[3] = {{1e-3f}, {0, count > 1 ? 1e-3f : 1}, {0, 0, signal->flood_weight + 1e-3f}};
    rows[slides] = (Vec3){0, 0, signal->flood_weight};
    for (size_t k = 0; k < slides; k++) {
        const Vec3 row = {filter->shapes[0][k], count > 1 ? filter->shapes[1][k] : 0,
                          model->stripes.means[k]};
        rows[k] = signal->weights[k] * row;
        for (int m = 0; m < 3; m++)
            N[m] += rows[k] * row[m];
    }
    const Vec3 cofactors[2] = {cross(N[1], N[2]), cross(N[2], N[0])};
    const float inverse = 1 / max_f(dot(N[0], cofactors[0]), 1e-20f);
    for (size_t lobe = 0; lobe < count; lobe++)
        for (size_t k = 0; k <= slides; k++)
            filter->weights[lobe][k] = dot(cofactors[lobe], rows[k]) * inverse;
}

/* The signal as it would be without a lobe. */
static void take_out(const LobeModel *model, const float *shape, float direct, Signal *signal) {
    for (size_t k = 0; k < model->stripes.count; k++)
        signal->light[k] -= direct * (shape[k] + model->stripes.means[k]);
    signal->flood -= direct;
}

void weigh_pair(const LobeModel *model, const Signal *signal, DirectLobe pair[2]) {
    const size_t slides = model->stripes.count;
    LobeFilter filter;
    lobe_filter(model, signal, pair, 2, &filter);
    Signal rest = *signal;
    for (size_t lobe = 0; lobe < 2; lobe++) {
        float direct = filter.weights[lobe][slides] * signal->flood;
        for (size_t k = 0; k < slides; k++)
            direct += filter.weights[lobe][k] * signal->light[k];
        pair[lobe].direct = clamp_f(direct, 0, 1.2f * max_f(signal->flood, 0));
        take_out(model, filter.shapes[lobe], pair[lobe].direct, &rest);
    }
    pair[0].misfit = pair[1].misfit = plain_misfit(model, &rest);
}

void refine_pair(const LobeModel *model, const Signal *signal, DirectLobe pair[2]) {
    static const float PLACE_WEIGHT = 2, SPREAD_WEIGHT = 10;
    LobePrior priors[2];
    for (size_t lobe = 0; lobe < 2; lobe++) {
        priors[lobe] = usual_prior(model, signal);
        priors[lobe].at_weight = PLACE_WEIGHT / (1 + pair[lobe].spread[X] + pair[lobe].spread[Y]);
        for (int a = X; a <= Y; a++) {
            priors[lobe].at[a] = pair[lobe].at[a], priors[lobe].spread[a] = pair[lobe].spread[a];
            priors[lobe].spread_weight[a] = SPREAD_WEIGHT / square(0.5f + pair[lobe].spread[a]);
        }
    }
    for (int round = 0; round < PAIR_ROUNDS && pair[0].direct > 0 && pair[1].direct > 0; round++) {
        for (size_t lobe = 0; lobe < 2; lobe++) {
            float shape[2 * MOST_STRIPES];
            Signal rest = *signal;
            lobe_shape(model, &pair[1 - lobe], shape);
            take_out(model, shape, pair[1 - lobe].direct, &rest);
            float flood = rest.flood;
            step_lobe(model, &rest, &priors[lobe], &pair[lobe], &flood);
        }
        weigh_pair(model, signal, pair);
    }
}

float contradiction(const LobeModel *model, const Signal *signal, const DirectLobe *lobe,
                    bool with_rough) {
    static const float CLEARLY = 0.3f;
    float shape[2 * MOST_STRIPES] = {0}, most = 0;
    lobe_shape(model, lobe, shape);
    for (size_t k = 0; k < model->stripes.count; k++) {
        const float contrast = signal->light[k] - signal->flood * model->stripes.means[k];
        if ((with_rough || !model->stripes.is_rough[k]) && fabsf(shape[k]) > CLEARLY)
            most = max_f(shape[k] > 0 ? -contrast : contrast, most);
    }
    return most / signal->flood;
}
