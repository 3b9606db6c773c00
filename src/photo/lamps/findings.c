#include "photo/lamps/findings.h"

#include "base/math/cholesky.h"
#include "image/compare.h"

/* A photograph shows its lamp if the subject has this share of its mean light under it. */
static const float LEAST_LIGHT = 0.15f;

enum { PIXELS = SAMPLE_TILES * TILE_PIXELS };

typedef struct {
    const LampProblem *problem;
    const LampFit *fit;
    LampTile *tiles[SAMPLE_TILES];
    Reflectance reflectances[SAMPLE_TILES];
    float weights[SAMPLE_TILES][TILE_PIXELS]; /* More where the model fits well. */
    LampFinding *findings;
} Comparison;

static bool fit_tile(Context *ctx, void *job, size_t index) {
    Comparison *c = job;
    const Reflectance *fit = &c->reflectances[index];
    const LampTile *tile = c->tiles[index] = lamp_tile(ctx, c->problem, c->fit, index);
    if (!tile || !fit_reflectance(ctx, tile->shading, tile->photographs, &c->reflectances[index]))
        return false;
    float errors[TILE_PIXELS] = {0};
    for (size_t i = 0; i < tile->shading.count; i++) {
        Plane model;
        FOR_ISA(tile->shading.isa, shade_tile)(&tile->shading, fit, i, model);
        for (size_t k = 0; k < TILE_PIXELS; k++)
            errors[k] += relative_error(sum3(plane_rgb(tile->photographs[i], k)),
                                        sum3(plane_rgb(model, k)), sum3(plane_rgb(fit->mean, k)));
    }
    for (size_t k = 0; k < TILE_PIXELS; k++)
        c->weights[index][k] =
            c->problem->trust[index][k] / square(errors[k] / (float)tile->shading.count + 0.004f);
    return true;
}

/* One pixel of a photograph and of its model, over the pixel's mean in each channel. */
typedef struct {
    Rgb value, model;
    float grey, modelled_grey, weight, trust;
    bool may_glint; /* A highlight there may be one that no other photograph has shown. */
} Pair;

static void find_pairs(const Comparison *c, const SampledPhotograph *photograph, Pair *pairs) {
    float direction[3];
    store3(direction, photograph->direction);
    const Vec3 half = photograph->direction + (Vec3){0, 0, 1};
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++) {
        const Reflectance *fit = &c->reflectances[tile];
        Shading shading = c->tiles[tile]->shading;
        shading.directions = direction;
        Plane value, model;
        undo_falloff(&shading, c->fit->nearness.lift, photograph->direction, WHITE,
                     photograph->tiles[tile], value);
        FOR_ISA(shading.isa, shade_tile)(&shading, fit, 0, model);
        for (size_t k = 0; k < TILE_PIXELS; k++) {
            const float mean = sum3(plane_rgb(fit->mean, k)) + 1e-20f,
                        usable = is_clipped(photograph, tile, k) ? 0 : 1;
            const Rgb own = plane_rgb(value, k) / mean, modelled = plane_rgb(model, k) / mean;
            *pairs++ = (Pair){own,
                              modelled,
                              sum3(own),
                              sum3(modelled),
                              usable * c->weights[tile][k],
                              usable * c->problem->trust[tile][k],
                              dot(plane_rgb(fit->normal, k), half) > 0.94f * length(half)};
        }
    }
}

/* The ratio of the values to the model, in which pixels count less as they stray from `gain`. */
static Rgb robust_ratio(const Pair *pairs, float gain, float scale) {
    Rgb values = BLACK, models = BLACK;
    for (const Pair *p = pairs; p < pairs + PIXELS; p++) {
        const float level = p->modelled_grey + 0.3f,
                    off = (p->grey / gain - p->modelled_grey) / (scale * level);
        const float weight = p->weight * p->modelled_grey / square(level) / square(1 + off * off);
        values += weight * p->value, models += weight * p->model;
    }
    const float grey = sum3(values) / (sum3(models) + 1e-30f);

    /* A channel that the subject hardly reflects says nothing of the lamp's colour. */
    const float faint = 0.01f * sum3(models) + 1e-30f;
    return max3((values + faint * grey) / (models + faint), splat3(1e-6f));
}

static bool compare_one(Context *ctx, void *job, size_t index) {
    const Comparison *c = job;
    SCOPED_MEMORY Pair *pairs = allocate_lines(ctx, PIXELS * sizeof(Pair));
    if (!pairs)
        return false;
    find_pairs(c, &c->problem->samples->photographs[index], pairs);
    Rgb ratio = robust_ratio(pairs, 1, INFINITY);
    for (int round = 0; round < 4; round++)
        ratio =
            robust_ratio(pairs, sum3(ratio) / 3, 0.4f / (float)(1 << round) + 2 * c->fit->misfit);
    const float gain = sum3(ratio) / 3;
    float error = 0, whole = 0, light = 0, total = 1e-20f, tints[2] = {0};
    for (const Pair *p = pairs; p < pairs + PIXELS; p++) {
        const float own = p->trust * relative_error(p->grey / gain, p->modelled_grey, 1);
        error += p->may_glint ? 0 : own, whole += own;
        if (p->grey > 0.3f * gain && p->modelled_grey > 0.3f)
            for (int k = 0; k < 2; k++) {
                const Rgb colour = k == 0 ? p->value : p->value / ratio;
                tints[k] +=
                    p->trust * sum3(abs3(colour / sum3(colour) - p->model / p->modelled_grey));
            }
        light += p->trust * p->modelled_grey, total += p->trust;
    }
    c->findings[index] = (LampFinding){ratio,
                                       gain,
                                       error / total,
                                       whole / total,
                                       {tints[0] / total, tints[1] / total},
                                       light > LEAST_LIGHT * total};
    return true;
}

bool compare_lamps(Context *ctx, const LampProblem *problem, const LampFit *fit,
                   LampFinding *findings) {
    SCOPED_MEMORY Comparison *c = allocate(ctx, 1, sizeof(Comparison));
    if (!c)
        return false;
    c->problem = problem, c->fit = fit, c->findings = findings;
    const bool ok = parallel_for(ctx, NO_PROGRESS, SAMPLE_TILES, fit_tile, c) &&
                    parallel_for(ctx, NO_PROGRESS, problem->samples->count, compare_one, c);
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++)
        free(c->tiles[tile]);
    return ok;
}

static bool is_measured(const LampSamples *samples, const LampFinding *findings, size_t i) {
    return findings[i].is_lit && !samples->photographs[i].is_left_out;
}

/* The median of a member of the measured findings. `values` has room for them all. */
static float median_of(const LampSamples *samples, const LampFinding *findings, bool of_gains,
                       float *values) {
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (is_measured(samples, findings, i))
            values[count++] = of_gains ? findings[i].gain : findings[i].misfit;
    return count > 0 ? percentile(values, count, 0.5) : 1;
}

enum { MOST_TERMS = 9 };

static size_t smooth_terms(Vec3 l, size_t photographs, double terms[MOST_TERMS]) {
    const double all[MOST_TERMS] = {1,           l[X],        l[Y],
                                    l[Z],        l[Z] * l[Z], l[X] * l[Y],
                                    l[X] * l[Z], l[Y] * l[Z], l[X] * l[X] - l[Y] * l[Y]};
    memcpy(terms, all, sizeof all);
    return photographs < 3 * (size_t)MOST_TERMS ? 4 : MOST_TERMS;
}

/* Where the model misses the subject's own reflectance, the lamps get the blame. But that varies
 * smoothly with the direction, by no more than about the misfit, and real lamps differ from their
 * neighbours too. So this shrinks the smooth part of some logarithms as Wiener would, takes out
 * their mean, and returns the root mean square of the rest. */
static float doubt_smooth_part(const LampSamples *samples, const LampFinding *findings, float error,
                               float *logs) {
    double A[MOST_TERMS * MOST_TERMS] = {0}, b[MOST_TERMS] = {0}, terms[MOST_TERMS];
    double count = 0, sum = 0, squares = 0;
    const size_t n = smooth_terms(BLACK, samples->count, terms);
    for (size_t i = 0; i < samples->count; i++)
        if (is_measured(samples, findings, i)) {
            smooth_terms(samples->photographs[i].direction, samples->count, terms);
            add_equation(A, b, n, terms, logs[i], 1);
            count++, sum += logs[i], squares += square(logs[i]);
        }
    double x[MOST_TERMS], explained = 0;
    memcpy(x, b, sizeof b);
    cholesky_factor(A, n);
    cholesky_solve(A, n, x);
    for (size_t k = 0; k < n; k++)
        explained += x[k] * b[k];
    const double mean = sum / fmax(count, 1), smooth = explained - count * mean * mean,
                 rough = fmax(squares - explained, 0), noise = count * square(error),
                 signal = fmax(rough * (double)(n - 1) / fmax(count - (double)n, 1),
                               smooth - 16 * noise),
                 kept = signal / (signal + noise + 1e-30);
    for (size_t i = 0; i < samples->count; i++) {
        double part = -mean;
        smooth_terms(samples->photographs[i].direction, samples->count, terms);
        for (size_t k = 0; k < n; k++)
            part += x[k] * terms[k];
        logs[i] =
            is_measured(samples, findings, i) ? (float)(logs[i] - mean - (1 - kept) * part) : 0;
    }
    return (float)sqrt(fmax(rough + kept * kept * smooth, 0) / fmax(count, 1));
}

/* Lamps that differ by less than this, or by this share of the misfit, count as equal. */
static const float LEAST_SPREAD = 0.01f, LEAST_SPREAD_IN_MISFITS = 0.25f;

static void scale_to_mean_of_one(const LampSamples *samples, LampFinding *findings) {
    Rgb sum = BLACK;
    float measured = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (is_measured(samples, findings, i))
            sum += findings[i].strength, measured++;
    for (size_t i = 0; i < samples->count; i++)
        if (is_measured(samples, findings, i))
            findings[i].strength = safe_divide(findings[i].strength, sum / measured);
}

/* The lamps' colours must leave at most this share of the pixels' errors of colour. */
static const float CLEAR_TINT = 0.7f;

bool settle_strengths(Context *ctx, const LampSamples *samples, bool wanted, bool greys,
                      LampFinding *findings) {
    const size_t count = samples->count;
    SCOPED_MEMORY float *logs = allocate(ctx, count, sizeof(float[4]));
    if (!logs)
        return false;
    const float misfit = median_of(samples, findings, false, logs),
                usual = median_of(samples, findings, true, logs),
                least = max_f(LEAST_SPREAD, LEAST_SPREAD_IN_MISFITS * misfit);

    /* The grey, and then each channel over it. */
    float spreads[4];
    for (size_t part = 0; part < 4; part++) {
        for (size_t i = 0; i < count; i++)
            logs[part * count + i] = logf(
                part == 0 ? findings[i].gain : findings[i].strength[part - 1] / findings[i].gain);
        spreads[part] = doubt_smooth_part(samples, findings, part == 0 ? misfit : misfit / 2,
                                          logs + part * count);
    }
    float tints[2] = {0};
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 2 && is_measured(samples, findings, i); k++)
            tints[k] += findings[i].tint_errors[k];
    const bool has_greys = wanted && greys && spreads[0] > least,
               has_colours = wanted && largest(load3(spreads + 1)) > LEAST_SPREAD &&
                             tints[1] < CLEAR_TINT * tints[0];
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < 3; c++)
            findings[i].strength[c] =
                expf((has_greys ? logs[i] : 0) + (has_colours ? logs[(c + 1) * count + i] : 0));
        findings[i].gain /= usual;
    }
    scale_to_mean_of_one(samples, findings);
    return true;
}

/* A stray photograph has at least this misfit, and this many times that of its neighbours. */
static const float LEAST_STRAY_MISFIT = 0.08f, STRAY_RATIO = 3;

bool fits_no_lamp(const LampSamples *samples, const LampFinding *findings, size_t photograph) {
    enum { NEIGHBOURS = 5 };
    const Vec3 direction = samples->photographs[photograph].direction;
    float misfits[NEIGHBOURS] = {0}, cosines[NEIGHBOURS];
    for (size_t k = 0; k < NEIGHBOURS; k++)
        cosines[k] = -INFINITY;
    for (size_t i = 0; i < samples->count; i++) {
        size_t farthest = 0;
        for (size_t k = 1; k < NEIGHBOURS; k++)
            farthest = cosines[k] < cosines[farthest] ? k : farthest;
        const float cosine = dot(direction, samples->photographs[i].direction);
        if (i != photograph && cosine > cosines[farthest])
            cosines[farthest] = cosine, misfits[farthest] = findings[i].misfit;
    }
    const LampFinding *own = &findings[photograph];
    return own->is_lit &&
           (own->gain < MISFIRED ||
            own->misfit >
                max_f(LEAST_STRAY_MISFIT, STRAY_RATIO * percentile(misfits, NEIGHBOURS, 0.75)));
}
