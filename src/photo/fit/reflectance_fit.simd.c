/* Iteratively reweighted least squares: of Lambert's law first, and then, by Gauss-Newton steps, of
 * both lobes. It fits the grey of each photograph, over the pixel's mean. */
#include "photo/fit/pixel_fit.h"

enum { LAMBERT_ROUNDS = 6, GAUSS_NEWTON_ROUNDS = 6 };

/* They keep an unknown still if the photographs say nothing of it. */
static const float DAMPING[UNKNOWNS] = {1e-3f, 1e-3f, 3e-3f, 1e-6f, 0};

static const float LEAST_ALPHA = 0.1f, MOST_ALPHA = 0.55f, MOST_SHORT_ALPHA = 0.92f,
                   LONGEST_TILT = 0.25f;

/* How much the subject's usual lobe counts, beside a pixel's own photographs. */
INLINE float pull_of(Samples samples) {
    return samples.shading->gloss.strength > 0 ? 2e-3f : 1e-4f;
}

/* A pixel is not expected to have a lobe of more than this many times its mean. */
static const float MOST_USUAL = 3;

/* A photograph with less than this share of what the model predicts is in shadow. */
static const float SHADOW = 0.3f;

/* The variance of a photograph is taken to grow as its value plus this. */
static const float DARK_VARIANCE = 0.3f;

typedef struct {
    Float A[UNKNOWNS][UNKNOWNS], b[UNKNOWNS];
} NormalEquations;

INLINE void add_row(NormalEquations *e, int n, const Float *row, Float value, Float weight) {
#pragma GCC unroll 5
    for (int i = 0; i < n; i++) {
        const Float weighted = weight * row[i];
#pragma GCC unroll 5
        for (int j = i; j < n; j++)
            e->A[i][j] += weighted * row[j];
        e->b[i] += weighted * value;
    }
}

/* By elimination in the upper triangle. It leaves the solution in b. */
static void solve(NormalEquations *e, int n) {
    for (int i = 0; i < n; i++) {
        e->A[i][i] = at_least(e->A[i][i], 1e-9f);
        for (int j = i + 1; j < n; j++) {
            const Float factor = e->A[i][j] / e->A[i][i];
            for (int k = j; k < n; k++)
                e->A[j][k] -= factor * e->A[i][k];
            e->b[j] -= factor * e->b[i];
        }
    }
    for (int i = n; i-- > 0;) {
        for (int j = i + 1; j < n; j++)
            e->b[i] -= e->A[i][j] * e->b[j];
        e->b[i] = lanes_clamp(e->b[i] / e->A[i][i], -1e6f, 1e6f);
    }
}

INLINE Float cauchy_weight(Float error, Float scale) { return 1 / (1 + sqr(error / scale)); }

/* The normal times the diffuse strength. A black pixel faces the camera. */
static Vector solve_lambert(Samples samples, Vec3 view) {
    NormalEquations e = {0};
    for (int i = 0; i < 3; i++)
        e.A[i][i] = splat(1e-4f), e.b[i] = splat(1e-4f * view[i]);
    FOR_SAMPLES (s, samples) {
        const Vector l = s->light.direction;
        add_row(&e, 3, (Float[]){l.x, l.y, l.z}, s->value, s->weight);
    }
    solve(&e, 3);
    const Vector g = {e.b[X], e.b[Y], e.b[Z]};
    return v_where(v_dot(g, g) > 1e-12f, g, v_splat(view));
}

/* A sample below this share of the albedo is taken for shadow. More drops good raking light too. */
static const float DARK = 0.05f;

/* Of the mean error. Less ignores highlights sooner, but leaves fewer samples against noise. */
static const float OUTLIER_SCALE = 0.6f;

static Vector fit_lambert(Samples samples, Vec3 view) {
    FOR_SAMPLES (s, samples)
        s->weight = at_most(s->value, 1) / (1 + sqr(s->value)); /* Neither dark nor bright. */
    for (int round = 1; round < LAMBERT_ROUNDS; round++) {
        const Vector g = solve_lambert(samples, view);
        const Float strength = v_length(g);
        Float errors = ZERO, total = ZERO;
        FOR_SAMPLES (s, samples) {
            s->weight = where(s->value > DARK * strength, splat(1), splat(1e-3f));
            s->lobes.diffuse = v_dot(g, s->light.direction);
            errors += s->weight * lanes_abs(s->value - s->lobes.diffuse), total += s->weight;
        }
        const Float scale = lanes_max(OUTLIER_SCALE * errors / total, 0.01f * strength);
        FOR_SAMPLES (s, samples)
            s->weight *= cauchy_weight(s->value - s->lobes.diffuse, scale);
    }
    return solve_lambert(samples, view);
}

static void find_lobes(Samples samples, const GreyFit *fit) {
    FOR_SAMPLES (s, samples)
        s->lobes = lobes_at(samples.shading, fit->normal, fit->alpha_squared, &s->light);
}

/* More lets cast shadows bend a normal. With none, a wrong first guess could never be undone. */
static const float SHADOW_WEIGHT = 0.05f;

static void reweigh(Samples samples, Strengths k) {
    Float errors = ZERO;
    FOR_SAMPLES (s, samples) {
        const Float model = modelled(&s->lobes, k);
        s->weight = 1 / (lanes_max(model, s->value) + DARK_VARIANCE);
        errors += lanes_abs(s->value - model) * lanes_sqrt(s->weight);
    }
    const Float variance = sqr(at_least(errors / (float)(samples.end - samples.first), 3e-3f));
    FOR_SAMPLES (s, samples) {
        const Float model = modelled(&s->lobes, k);
        s->weight *= where(s->value < SHADOW * model, SHADOW_WEIGHT * variance, variance) /
                     (variance + sqr(s->value - model) * s->weight);
    }
}

/* Neither is negative. The specular one is drawn toward `usual`. */
static Strengths fit_strengths(Samples samples, Float usual) {
    NormalEquations e = {0};
    Float total = ZERO;
    FOR_SAMPLES (s, samples) {
        add_row(&e, 2, (Float[]){s->lobes.diffuse, s->lobes.specular}, s->value, s->weight);
        total += s->weight;
    }
    e.b[1] += pull_of(samples) * total * usual;
    const Float dd = e.A[0][0] + DAMPING[DIFFUSE], ds = e.A[0][1],
                ss = e.A[1][1] + pull_of(samples) * total;
    const Float specular =
        at_least(divide_or_zero(dd * e.b[1] - ds * e.b[0], dd * ss - ds * ds), 0);
    const Float diffuse = (e.b[0] - specular * ds) / dd;
    return (Strengths){at_least(diffuse, 0),
                       where(diffuse < 0, divide_or_zero(e.b[1], ss), specular)};
}

static void step(Samples samples, Float usual, GreyFit *fit) {
    const Basis basis = basis_around(fit->normal);
    NormalEquations e = {0};
    Float total = ZERO;
    FOR_SAMPLES (s, samples) {
        Float row[UNKNOWNS];
        find_slopes(samples.shading, s, fit, &basis, row);
        add_row(&e, UNKNOWNS, row, s->value - modelled(&s->lobes, fit->k), s->weight);
        total += s->weight;
    }
    for (int i = 0; i < UNKNOWNS; i++)
        e.A[i][i] = 1.002f * e.A[i][i] + DAMPING[i] * total;
    e.A[SPECULAR][SPECULAR] += pull_of(samples) * total;
    e.b[SPECULAR] += only(usual > 0, pull_of(samples) * total * (usual - fit->k.specular));
    solve(&e, UNKNOWNS);

    const Float *x = e.b;
    const Float part =
        LONGEST_TILT / at_least(lanes_sqrt(sqr(x[TILT_S]) + sqr(x[TILT_T])), LONGEST_TILT);
    fit->normal =
        v_normalize(v_to_world(&basis, (Vector){part * x[TILT_S], part * x[TILT_T], splat(1)}));
    const Float growth =
        (float)M_E * lanes_exp(part * lanes_clamp(x[LOG_ALPHA_SQUARED], -1, 1) - 1);
    fit->alpha_squared =
        lanes_clamp(fit->alpha_squared * growth, square(LEAST_ALPHA),
                    square(samples.shading->gloss.has_short_tails ? MOST_SHORT_ALPHA : MOST_ALPHA));
    fit->k = (Strengths){at_least(fit->k.diffuse + part * x[DIFFUSE], 0),
                         at_least(fit->k.specular + part * x[SPECULAR], 0)};
}

static GreyFit fit_grey(Samples samples, Float gain) {
    const Gloss gloss = samples.shading->gloss;
    const Float usual = at_most(gain * gloss.strength, MOST_USUAL);
    const Vector g = fit_lambert(samples, samples.shading->view);
    GreyFit fit = {
        v_normalize(g), splat(square(max_f(gloss.alpha, LEAST_ALPHA))), {v_length(g), ZERO}};
    find_lobes(samples, &fit);
    FOR_SAMPLES (s, samples)
        s->weight =
            only(s->value > SHADOW * modelled(&s->lobes, fit.k), 1 / (s->value + DARK_VARIANCE)) +
            1e-6f;
    for (int round = 0; round < (gloss.alpha > 0 ? GAUSS_NEWTON_ROUNDS : 2); round++) {
        fit.k = fit_strengths(samples, usual);
        step(samples, usual, &fit);
        find_lobes(samples, &fit);
        reweigh(samples, fit.k);
    }
    return fit;
}

static void load_greys(Samples samples, const Plane *photographs, size_t first, Float gain) {
    FOR_SAMPLES (s, samples)
        s->value = gain * v_mean(load_pixels(photographs[s - samples.first], first));
}

GreyFit fit_pixels(Samples samples, const Plane *photographs, size_t first, Reflectance *fit) {
    const size_t count = samples.shading->count;
    Spectrum mean = V_ZERO;
    for (size_t i = 0; i < count; i++) {
        mean = v_add_scaled(mean, load_pixels(photographs[i], first), splat(1 / (float)count));
        if (first == 0 || samples.shading->places)
            samples.first[i].light = incidence_at(samples.shading, i, first);
    }
    const Float gain = 1 / at_least(v_mean(mean), 1e-20f);
    load_greys(samples, photographs, first, gain);
    const GreyFit grey = fit_grey(samples, gain);

    store_pixels(fit->normal, first, grey.normal);
    store_pixels(fit->mean, first, mean);
    store_floats(fit->alpha_squared + first, grey.alpha_squared);
    const Float usual = at_most(gain * samples.shading->gloss.strength, MOST_USUAL) / gain;
    for (size_t at = first; at < TILE_VALUES; at += TILE_PIXELS) {
        for (size_t i = 0; i < count; i++)
            samples.first[i].value = load_floats(photographs[i] + at);
        const Strengths k = fit_strengths(samples, usual);
        store_floats(fit->diffuse + at, k.diffuse);
        store_floats(fit->specular + at, k.specular);
    }
    load_greys(samples, photographs, first, gain);
    return grey;
}

bool PER_ISA(fit_reflectance)(Context *ctx, const Shading *shading, const Plane *photographs,
                              Reflectance *fit) {
    SCOPED_MEMORY Sample *samples = allocate_lines(ctx, shading->count * sizeof(Sample));
    if (!samples)
        return false;
    SCOPED(restore_denormals) __attribute__((unused)) const uint32_t state = flush_denormals();
    for (size_t first = 0; first < TILE_PIXELS; first += LANES)
        fit_pixels((Samples){samples, samples + shading->count, shading}, photographs, first, fit);
    return true;
}
