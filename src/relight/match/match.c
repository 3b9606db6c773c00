#include "relight/match/match.h"

#include "image/compare.h"
#include "relight/match/solve.h"
#include "relight/match/target.h"
#include <stdio.h>

/* Shares of the target's light that stay unexplained: past these it warns, and refuses. */
static const double POOR = 0.08, HOPELESS = 0.2;

/* A bin is an outlier if its error is this many times the median, and this share of its value. */
static const float FAR_FROM_MEDIAN = 6, FAR_FROM_VALUE = 0.2f;

enum { MOST_ROUNDS = 3 };

/* Declare it SCOPED(matching_free). */
typedef struct {
    Target target;
    LightResponse A;
    float *wanted, *predicted;
    float *weights, *factors; /* Each bin's row has been multiplied by its weight. */
} Matching;

static void matching_free(Matching *m) {
    target_free(&m->target);
    light_response_free(&m->A);
    free(m->wanted);
    free(m->weights);
}

/* Multiplies the rows by the factors, and then scales them so that `wanted` has length 1. */
static bool reweigh(Context *ctx, Matching *m) {
    double sum = 0;
    for (size_t bin = 0; bin < m->A.rows; bin++)
        for (size_t c = 0; c < 3; c++)
            sum += pow((double)m->factors[bin] * bin_rgb(&m->A, m->wanted, bin)[c], 2);
    for (size_t bin = 0; bin < m->A.rows; bin++)
        m->weights[bin] *= m->factors[bin] /= (float)sqrt(sum);
    return scale_rows(ctx, &m->A, m->factors, m->wanted);
}

/* Noise grows with the light, as photons' does. */
static bool measure_bins(Context *ctx, Matching *m) {
    const Bins *bins = &m->target.bins;
    if (!(m->wanted = new_columns(ctx, &m->A, 2)) ||
        !(m->weights = allocate(ctx, 2 * m->A.rows, sizeof(float))))
        return false;
    m->predicted = m->wanted + column_floats(&m->A), m->factors = m->weights + m->A.rows;
    double mean = 0;
    for (size_t k = 0; k < bins->list.count; k++) {
        const Rgb value = bin_mean(bins, &bins->list.items[k], m->target.picture, m->target.offset);
        set_bin(&m->A, m->wanted, k, value);
        mean += sum3(value) / (double)bins->list.count;
    }
    if (!(mean > 1e-12 && mean < 1e12))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the target is %s where the subject is",
                    mean > 1 ? "too bright to match" : "black");
    for (size_t k = 0; k < bins->list.count; k++) {
        const float level = max_f(sum3(bin_rgb(&m->A, m->wanted, k)) / (float)mean, 0);
        m->weights[k] = 1,
        m->factors[k] = sqrtf((float)bins->list.items[k].pixels / (level + 0.3f));
    }
    return reweigh(ctx, m);
}

static float bin_error(const Matching *m, size_t bin) {
    return sum3(abs3(bin_rgb(&m->A, m->predicted, bin) - bin_rgb(&m->A, m->wanted, bin)));
}

/* Sets factors that weigh outliers down, such as a hand in front of the subject. It returns their
 * share of the bins. */
static float find_outliers(Matching *m) {
    const size_t count = m->target.bins.list.count;
    for (size_t bin = 0; bin < count; bin++)
        m->factors[bin] = bin_error(m, bin);
    const float median = percentile(m->factors, count, 0.5);
    size_t outliers = 0;
    for (size_t bin = 0; bin < count; bin++) {
        const float value =
            min_f(sum3(bin_rgb(&m->A, m->wanted, bin)), sum3(bin_rgb(&m->A, m->predicted, bin)));
        const float excess = bin_error(m, bin) /
                             max_f(max_f(FAR_FROM_MEDIAN * median, FAR_FROM_VALUE * value), 1e-9f);
        m->factors[bin] = 1 / (1 + square(square(excess)));
        outliers += excess > 1;
    }
    return (float)outliers / (float)count;
}

/* Over all the bins, outliers too, but none counts for more than its own light. */
static double unexplained_share(const Matching *m) {
    double error = 0, light = 0;
    for (size_t bin = 0; bin < m->target.bins.list.count; bin++) {
        const double area = m->weights[bin] > 0
                                ? m->target.bins.list.items[bin].pixels / (double)m->weights[bin]
                                : 0;
        const float value = min_f(sum3(abs3(bin_rgb(&m->A, m->wanted, bin))),
                                  2 * sum3(abs3(bin_rgb(&m->A, m->predicted, bin))));
        error += area * min_f(bin_error(m, bin), sum3(abs3(bin_rgb(&m->A, m->predicted, bin))));
        light += area * value;
    }
    return light > 0 ? fmin(error / light, 1) : 1;
}

static bool check_error(Context *ctx, const char *path, lumat_find find, double error) {
    const char *doubt = find == LUMAT_FIND_TURN ? "the same subject and camera, under this panorama"
                                                : "the same subject, from the same camera";
    if (error > HOPELESS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s cannot explain the target: the nearest lighting is %.0f%% off; the target "
                    "must show %s",
                    path, 100 * error, doubt);
    if (error > POOR)
        warn(ctx,
             "%s explains the target poorly, to within %.0f%%; check that it shows %s, and mask "
             "what does not belong",
             path, 100 * error, doubt);
    return true;
}

/* What is to be found starts from nothing. */
static bool clear_unknowns(Context *ctx, lumat_find find, Recipe *recipe) {
    LightingValue value = recipe->value;
    const bool has_own = value.env_count > 0 || has_environment(&recipe->given);
    if (find == LUMAT_FIND_CHANGE)
        return true;
    if (find == LUMAT_FIND_TURN && !has_own)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lighting has no panorama to turn");
    if (value.weights || recipe->given.weights)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a lighting with a dome's weights can be changed, but not found anew");
    value.gain = value.tint = NULL, value.rotate = 0;
    value.lamp_count = value.gel_count = value.fill_count = 0;
    value.env_off = find == LUMAT_FIND_SKY && has_own;
    value.heading = find == LUMAT_FIND_SKY ? 0 : value.heading;
    value.background &= find != LUMAT_FIND_SKY;
    return recipe_set(ctx, recipe, &value);
}

static bool resolve_for(Context *ctx, LightStage stage, const Recipe *recipe, Lighting *lighting) {
    return recipe_resolve(ctx, recipe, stage_primaries(stage), lighting) &&
           place_subject(ctx, stage, lighting) && check_light_count(ctx, lighting, stage.dome) &&
           check_lighting_space(ctx, environment_primaries(&lighting->environment),
                                stage.file->path, stage_primaries(stage));
}

static bool solve_robustly(Context *ctx, LightStage stage, const lumat_match_opts *opts,
                           Matching *m, Recipe *recipe, const Lighting *start, double *error) {
    static LightSolver *const SOLVERS[] = {solve_for_sky, solve_for_turn, solve_for_change};
    const LightProblem problem = {&m->A, m->wanted, start, stage.dome, opts->lamps};
    for (int round = 1;; round++) {
        SCOPED(found_light_free) FoundLight found = {recipe->value};
        memset(m->predicted, 0, column_floats(&m->A) * sizeof(float));
        if (!SOLVERS[opts->find](ctx, &problem, &found, m->predicted))
            return false;
        *error = unexplained_share(m);
        if (getenv("MV"))
            fprintf(stderr, "round %d error %g outliers %g bins %zu\n", round, *error,
                    find_outliers(m), m->A.rows);
        if (round == MOST_ROUNDS || find_outliers(m) < 0.02f)
            return check_error(ctx, stage.file->path, opts->find, *error) &&
                   recipe_set(ctx, recipe, &found.value);
        if (!reweigh(ctx, m))
            return false;
    }
}

static bool measure_psnr(Context *ctx, Relighter *relighter, const Recipe *recipe,
                         const Target *target, double *psnr) {
    SCOPED_IMAGE Image *relit = stage_picture(ctx, relighter->stage, 4);
    Lighting lighting;
    return relit && resolve_for(ctx, relighter->stage, recipe, &lighting) &&
           fill_frame(ctx, relighter, &lighting,
                      (FrameOptions){.keep_hits = true, .progress = {"Matching", 0.8, 1}}, relit) &&
           !isnan(*psnr = target_psnr(ctx, target, relit));
}

static bool find_lighting(Context *ctx, Relighter *relighter, const Image *picture,
                          const lumat_match_opts *opts, Recipe *recipe,
                          lumat_match_result *result) {
    SCOPED(matching_free) Matching m = {0};
    Lighting start;
    double error;
    if (!clear_unknowns(ctx, opts->find, recipe) ||
        !resolve_for(ctx, relighter->stage, recipe, &start) ||
        !target_new(ctx, relighter, picture, opts->mask, &m.target) ||
        !light_response_new(ctx, relighter, &m.target.bins, start.dome_only, &m.A) ||
        !measure_bins(ctx, &m) ||
        !solve_robustly(ctx, relighter->stage, opts, &m, recipe, &start, &error))
        return false;
    if (result)
        *result = (lumat_match_result){
            sizeof *result, 0, error, m.target.used, {m.target.shift[X], m.target.shift[Y]}};
    return (!result || measure_psnr(ctx, relighter, recipe, &m.target, &result->psnr)) &&
           container_is_unchanged(ctx, relighter->stage.file);
}

bool match_picture(Context *ctx, Relighter *relighter, const Image *picture,
                   const lumat_match_opts *opts, Recipe *recipe, lumat_match_result *result) {
    if ((unsigned)opts->find > LUMAT_FIND_CHANGE)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%d is not a lumat_find", opts->find);
    if (opts->lamps > LUMAT_MOST_FOUND_LAMPS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "at most %d lamps can be found, and not %u",
                    LUMAT_MOST_FOUND_LAMPS, opts->lamps);
    SCOPED(recipe_release) Recipe *before = recipe_new(ctx);
    if (!before || !recipe_set(ctx, before, &recipe->value))
        return false;
    if (find_lighting(ctx, relighter, picture, opts, recipe, result))
        return true;
    recipe_set(&(Context){0}, recipe, &before->value);
    return false;
}
