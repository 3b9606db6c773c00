#include "acquire/decode/rig_fit.h"

#include "base/math/cholesky.h"

/* A witness's own unknowns are A, F, and the place and spread along each axis. The rig's are the
 * logarithm of gamma, the tone's corrections, and the logarithm of each stripe's gain. */
enum { OWN = 6, GAMMA = 0, TONE = 1, GAINS = TONE + TONE_KNOTS, MOST = GAINS + 2 * MOST_STRIPES };

/* The priors: 1 over the variance of each unknown, and of the tone's second differences. */
static const double GAIN_WEIGHT = 400, GAMMA_WEIGHT = 4, TONE_WEIGHT = 10, STIFFNESS = 1.5e4;

typedef struct {
    const SampleGrid *samples;
    const LobeModel *model;
    const Freedom *freedom;
    size_t count; /* Of the rig's unknowns. */
    double *A, b[MOST];
} RigEquations;

/* How a frame's light changes with each of the tone's corrections. */
static void add_tone_terms(const SampleGrid *samples, size_t frame, size_t sample, double weight,
                           double *terms) {
    const Rgb value = sampled_frame(samples, frame)[sample];
    for (int c = 0; c < 3; c++) {
        const float place = tone_place(&samples->tone, value[c]), part = place - floorf(place);
        const double light = weight * value[c] / (3 * samples->white);
        terms[(int)place] += light * (1 - part), terms[(int)place + 1] += light * part;
    }
}

static void tone_terms(const SampleGrid *samples, size_t frame, size_t sample, double *terms) {
    const double weight = 1 / samples->frames.items[frame].gain;
    add_tone_terms(samples, frame, sample, weight, terms);
    add_tone_terms(samples, 0, sample, -weight, terms);
}

/* One witness's normal equations, as far as they involve its own unknowns. */
typedef struct {
    double A[OWN * OWN], b[OWN], mixed[MOST][OWN];
} OwnEquations;

/* Adds own . x + rig . z + by_gain z[gain] = error. */
static void add_row(RigEquations *equations, OwnEquations *witness, const double own[OWN],
                    const double rig[GAINS], size_t gain, double by_gain, double error,
                    double weight) {
    size_t columns[GAINS + 1], count = 0;
    double values[GAINS + 1];
    for (size_t m = 0; m <= GAINS; m++) {
        columns[count] = m < GAINS ? m : gain, values[count] = m < GAINS ? rig[m] : by_gain;
        count += values[count] != 0;
    }
    add_equation(witness->A, witness->b, OWN, own, error, weight);
    for (size_t m = 0; m < count; m++) {
        for (size_t n = 0; n < OWN; n++)
            witness->mixed[columns[m]][n] += weight * values[m] * own[n];
        for (size_t n = 0; n <= m; n++)
            equations->A[columns[m] * equations->count + columns[n]] +=
                weight * values[m] * values[n];
        equations->b[columns[m]] += weight * values[m] * error;
    }
}

static void eliminate_own(RigEquations *equations, OwnEquations *witness) {
    cholesky_factor(witness->A, OWN);
    for (size_t m = 0; m < equations->count; m++) {
        double solved[OWN];
        memcpy(solved, witness->mixed[m], sizeof solved);
        cholesky_solve(witness->A, OWN, solved);
        for (size_t k = 0; k < OWN; k++) {
            equations->b[m] -= solved[k] * witness->b[k];
            for (size_t n = 0; solved[k] != 0 && n <= m; n++)
                equations->A[m * equations->count + n] -= solved[k] * witness->mixed[n][k];
        }
    }
}

/* `by_gamma` is the derivative of each stripe's predicted light. */
static void add_witness(RigEquations *equations, const Witness *witness, const float *by_gamma) {
    const SampleGrid *samples = equations->samples;
    const LobeModel *model = equations->model;
    const DirectLobe *lobe = &witness->lobe;
    const Freedom *freedom = equations->freedom;
    Signal signal;
    sampled_signal(samples, model, witness->sample, &signal);
    const LobePrior prior = usual_prior(model, &signal);
    const double trust = 1 / (1 + square(lobe->misfit / likely_misfit(model)));
    double by_flood[TONE_KNOTS] = {0};
    if (freedom->tone)
        tone_terms(samples, 1, witness->sample, by_flood);

    OwnEquations own = {0};
    for (size_t a = X; a <= Y; a++) {
        const Axis *axis = &model->stripes.axes[a];
        Trace trace;
        trace_lobe(axis, lobe->at[a], lobe->spread[a], &trace);
        for (size_t k = 0, slide = axis->first; k < axis->count; k++, slide++) {
            if (model->stripes.is_rough[slide])
                continue;
            double row[OWN] = {trace.value[k], model->stripes.means[slide]},
                   rig[GAINS] = {by_gamma[slide]};
            row[2 + 2 * a] = lobe->direct * trace.by_place[k];
            row[3 + 2 * a] = lobe->direct * trace.by_spread[k];
            const double predicted = lobe->direct * row[0] + signal.flood * row[1],
                         error = signal.light[slide] - predicted;
            if (freedom->tone)
                tone_terms(samples, model->stripes.frames[slide], witness->sample, rig + TONE);
            /* Errors count against the flood, or else a curve would gain by dimming the pixel. */
            for (size_t m = 0; m < TONE_KNOTS; m++)
                rig[TONE + m] = by_flood[m] * error / signal.flood - rig[TONE + m];
            add_row(equations, &own, row, rig, GAINS + slide, freedom->gains[slide] ? predicted : 0,
                    error, trust * signal.weights[slide]);
        }
        own.A[(2 + 2 * a) * (OWN + 1)] += 0.02;
        own.A[(3 + 2 * a) * (OWN + 1)] += trust * prior.spread_weight[a];
    }
    double rig[GAINS] = {0};
    for (size_t m = 0; m < TONE_KNOTS; m++)
        rig[TONE + m] = -by_flood[m];
    add_row(equations, &own, (double[OWN]){0, 1}, rig, GAINS, 0, 0, trust * signal.flood_weight);
    eliminate_own(equations, &own);
}

static void add_priors(RigEquations *equations) {
    const SampleGrid *samples = equations->samples;
    const Stripes *stripes = &equations->model->stripes;
    const float *corrections = samples->tone.corrections;
    const size_t n = equations->count;
    for (size_t m = 0; m < n; m++) {
        const double weight = m == GAMMA ? GAMMA_WEIGHT : m < GAINS ? TONE_WEIGHT : GAIN_WEIGHT;
        equations->A[m * (n + 1)] += weight;
        if (m >= GAINS && equations->freedom->gains[m - GAINS])
            equations->b[m] -=
                weight * logf(samples->frames.items[stripes->frames[m - GAINS]].gain);
    }
    for (size_t m = 1; equations->freedom->tone && m + 1 < TONE_KNOTS; m++) {
        double row[MOST] = {0};
        row[TONE + m - 1] = row[TONE + m + 1] = 1, row[TONE + m] = -2;
        add_equation(equations->A, equations->b, n, row,
                     2 * corrections[m] - corrections[m - 1] - corrections[m + 1], STIFFNESS);
    }
}

/* Adds to each witness's row of `light` a multiple of its predicted light. */
static void add_predictions(const Witnesses *witnesses, const SampleGrid *samples,
                            const LobeModel *model, float multiple, float *light) {
    for (const Witness *w = witnesses->items; w < witnesses->items + witnesses->count; w++) {
        float shape[2 * MOST_STRIPES];
        const float flood = brightness(samples->flood[w->sample]) / samples->white;
        lobe_shape(model, &w->lobe, shape);
        for (size_t k = 0; k < model->stripes.count; k++)
            *light++ += multiple * (w->lobe.direct * shape[k] + flood * model->stripes.means[k]);
    }
}

bool step_rig(Context *ctx, const Witnesses *witnesses, const Freedom *freedom, SampleGrid *samples,
              LobeModel *model) {
    static const float NUDGE = 0.01f, MOST_STEP = 0.4f;
    Stripes *stripes = &model->stripes;
    const size_t n = GAINS + stripes->count;
    const float gamma = stripes->gamma;
    SCOPED_MEMORY double *A = allocate(ctx, n * n, sizeof(double));
    SCOPED_MEMORY float *by_gamma =
        allocate(ctx, witnesses->count * stripes->count + 1, sizeof(float));
    if (!A || !by_gamma)
        return false;
    if (freedom->gamma) {
        add_predictions(witnesses, samples, model, -1 / NUDGE, by_gamma);
        stripes_set_gamma(stripes, gamma * expf(NUDGE));
        add_predictions(witnesses, samples, model, 1 / NUDGE, by_gamma);
        stripes_set_gamma(stripes, gamma);
    }
    RigEquations equations = {samples, model, freedom, n, A};
    for (size_t w = 0; w < witnesses->count; w++)
        add_witness(&equations, &witnesses->items[w], by_gamma + w * stripes->count);
    add_priors(&equations);
    cholesky_factor(A, n);
    cholesky_solve(A, n, equations.b);

    const double *step = equations.b;
    if (freedom->gamma)
        stripes_set_gamma(stripes,
                          gamma * expf(clamp_f((float)step[GAMMA], -MOST_STEP, MOST_STEP)));
    for (size_t m = 0; freedom->tone && m < TONE_KNOTS; m++) {
        float *correction = &samples->tone.corrections[m];
        *correction = max_f(*correction + (float)step[TONE + m], (*correction - 1) / 2);
    }
    for (size_t k = 0; k < stripes->count; k++)
        samples->frames.items[stripes->frames[k]].gain *=
            expf(clamp_f((float)step[GAINS + k], -MOST_STEP, MOST_STEP));
    return update_flats(ctx, samples);
}
