/* A lighting is solved for with A, and then tried on the stage itself. What A missed, such as the
 * sharpness of a shadow, is taken off the target for the next round, and outliers are weighed down.
 */
#include "relight/match/match.h"

#include "image/compare.h"
#include "relight/match/solve.h"
#include "relight/match/target.h"

/* Shares of the target's light that stay unexplained: past these it warns, and refuses. */
static const double POOR = 0.08, HOPELESS = 0.2;

/* A bin is an outlier if its error is this many times the median, and this share of its value. */
static const float FAR_FROM_MEDIAN = 6, FAR_FROM_VALUE = 0.2f;

/* Fewer than this share of the bins are only the edges of shadows, which the next round needs. */
static const float LEAST_OUTLIERS = 0.03f;

/* It stops once a round changes the error by less than this share. */
static const double SETTLED = 0.04;

/* A bin of this many times the mean has a glint in it. */
static const float GLINT = 3;

enum { ROUNDS = 5 };

/* Declare it SCOPED(matching_free). */
typedef struct {
    Target target;
    LightResponse A;
    float mean;    /* Of the target's r + g + b. */
    float renewal; /* The share of `missed` that a round replaces. All of it would overshoot. */

    /* Columns. The first three are weighted, as A's rows are. */
    float *wanted, *predicted;
    float *missed; /* What the lighting gives beyond A's prediction. */
    float *weights, *factors;
} Matching;

static void matching_free(Matching *m) {
    target_free(&m->target);
    light_response_free(&m->A);
    free(m->wanted);
}

/* Multiplies the rows by the factors, and then scales them so that `wanted` has length 1. */
static bool reweigh(Context *ctx, Matching *m) {
    double sum = 0;
    for (size_t i = 0; i < column_floats(&m->A); i++)
        sum += pow((double)m->factors[i] * m->wanted[i], 2);
    for (size_t i = 0; i < column_floats(&m->A); i++) {
        m->factors[i] /= (float)sqrt(sum);
        m->weights[i] *= m->factors[i], m->missed[i] *= m->factors[i];
    }
    return scale_rows(ctx, &m->A, m->factors, m->wanted);
}

static float level_of(const Matching *m, size_t bin) {
    return max_f(sum3(bin_rgb(&m->A, m->wanted, bin)) / m->mean, 0);
}

/* Noise grows with the light, as photons' does. A blurs a glint, so the bins all round one are
 * uncertain by a share of it. */
static float variance_of(const Matching *m, size_t bin, const uint32_t *glints, size_t count) {
    const Bin *bins = m->target.bins.list.items;
    float glint = 0;
    for (size_t k = 0; k < count; k++) {
        const Bin *other = &bins[glints[k]];
        const float apart =
            hypotf(other->middle.x - bins[bin].middle.x, other->middle.y - bins[bin].middle.y) /
            (float)other->window.width;
        glint = max_f((level_of(m, glints[k]) - GLINT) * expf(-square(apart)), glint);
    }
    return 0.3f + level_of(m, bin) + square(glint) / GLINT;
}

/* A clipped bin's mean is too low by an unknown amount, so it counts for very little. */
static bool measure_bins(Context *ctx, Matching *m) {
    const LightResponse *A = &m->A;
    const Bins *bins = &m->target.bins;
    float **const columns[] = {&m->wanted, &m->predicted, &m->missed, &m->weights, &m->factors};
    if (!(m->wanted = new_columns(ctx, A, COUNT_OF(columns))))
        return false;
    for (size_t k = 1; k < COUNT_OF(columns); k++)
        *columns[k] = m->wanted + k * column_floats(A);
    for (size_t k = 0; k < bins->list.count; k++) {
        Rgb clipped;
        const Rgb value = target_mean(&m->target, &bins->list.items[k], NULL, &clipped);
        set_bin(A, m->wanted, k, value), set_bin(A, m->weights, k, WHITE);
        set_bin(A, m->factors, k, 1 / (1 + 40 * clipped));
        m->mean += sum3(value) / (float)bins->list.count;
    }
    if (!(m->mean > 1e-12f && m->mean < 1e12f))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the target is %s where the subject is",
                    m->mean > 1 ? "too bright to match" : "black");
    SCOPED_MEMORY uint32_t *glints = allocate(ctx, bins->list.count, sizeof(uint32_t));
    if (!glints)
        return false;
    size_t count = 0;
    for (uint32_t k = 0; k < bins->list.count; k++)
        if (level_of(m, k) > GLINT)
            glints[count++] = k;
    for (size_t k = 0; k < bins->list.count; k++)
        set_bin(A, m->factors, k,
                bin_rgb(A, m->factors, k) *
                    sqrtf(bins->list.items[k].pixels / variance_of(m, k, glints, count)));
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
        set_bin(&m->A, m->factors, bin, splat3(max_f(1 / (1 + square(square(excess))), 1e-3f)));
        outliers += excess > 1;
    }
    return (float)outliers / (float)count;
}

/* Bins are added up in squares of at least 8 pixels, in which noise cancels. Outliers count too,
 * but a glint or a hand counts for no more than a few times the mean. */
static bool find_unexplained(Context *ctx, const Matching *m, double *share) {
    const Bins *bins = &m->target.bins;
    const size_t side = bins->size.width > 1024 ? bins->size.width / 128 : 8,
                 across = divide_up(bins->size.width, side),
                 count = across * divide_up(bins->size.height, side);
    SCOPED_MEMORY Rgb *errors = allocate(ctx, count, sizeof(Rgb));
    if (!errors)
        return false;
    double error = 0, light = 0;
    for (size_t k = 0; k < bins->list.count; k++) {
        const Bin *bin = &bins->list.items[k];
        const Rgb weight = bin_rgb(&m->A, m->weights, k),
                  wanted = bin_rgb(&m->A, m->wanted, k) / weight,
                  predicted = bin_rgb(&m->A, m->predicted, k) / weight;
        const float value = max_f(sum3(abs3(wanted)), sum3(abs3(predicted)));
        const float area = bin->pixels * min_f(GLINT * m->mean / value, 1);
        errors[bin->window.y / side * across + bin->window.x / side] += area * (predicted - wanted);
        light += area * value;
    }
    for (size_t k = 0; k < count; k++)
        error += sum3(abs3(errors[k]));
    *share = fmin(error / light, 1);
    return true;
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
    return recipe_resolve_light(ctx, recipe, stage_primaries(stage), lighting) &&
           place_subject(ctx, stage, lighting) && check_light_count(ctx, lighting, stage.dome) &&
           check_lighting_space(ctx, environment_primaries(&lighting->environment),
                                stage.file->path, stage_primaries(stage));
}

/* A lighting that was found, and how near it came. Declare it SCOPED(attempt_free). */
typedef struct {
    Recipe *holder; /* Of its value alone. */
    lumat_match_result result;
} Attempt;

static void attempt_free(Attempt *attempt) { recipe_free(attempt->holder); }

/* Replaces the prediction with the stage's own picture, unless that would move a lamp to the rim.
 */
static bool try_on_stage(Context *ctx, Relighter *relighter, const Recipe *recipe, Matching *m,
                         double *psnr) {
    const Bins *bins = &m->target.bins;
    SCOPED_IMAGE Image *relit = stage_picture(ctx, relighter->stage, 4);
    Lighting lighting;
    if (!relit || !resolve_for(ctx, relighter->stage, recipe, &lighting) ||
        !fill_frame(ctx, relighter, &lighting,
                    (FrameOptions){.keep_hits = true, .has_warned = true}, relit))
        return false;
    for (size_t k = 0; !m->A.dome->has_rim && k < bins->list.count; k++) {
        const Rgb value = bin_rgb(&m->A, m->weights, k) *
                          target_mean(&m->target, &bins->list.items[k], relit, NULL);
        set_bin(&m->A, m->missed, k,
                lerp(bin_rgb(&m->A, m->missed, k), value - bin_rgb(&m->A, m->predicted, k),
                     m->renewal));
        set_bin(&m->A, m->predicted, k, value);
    }
    return !isnan(*psnr = target_psnr(ctx, &m->target, relit));
}

static bool solve_once(Context *ctx, Relighter *relighter, const lumat_match_opts *opts,
                       const Recipe *recipe, const Lighting *start, Matching *m, Attempt *attempt) {
    static LightSolver *const SOLVERS[] = {solve_for_sky, solve_for_turn, solve_for_change};
    SCOPED(found_light_free) FoundLight found = {recipe->value};
    SCOPED_MEMORY float *corrected = new_columns(ctx, &m->A, 1);
    if (!corrected)
        return false;
    add_column(&m->A, corrected, WHITE, m->wanted), add_column(&m->A, corrected, -WHITE, m->missed);
    memset(m->predicted, 0, column_floats(&m->A) * sizeof(float));
    if (!SOLVERS[opts->find](ctx, &(LightProblem){&m->A, corrected, start, opts->lamps}, &found,
                             m->predicted))
        return false;
    SCOPED(recipe_release) Recipe *twin = recipe_twin(ctx, recipe, found.value, start);
    attempt->result = (lumat_match_result){sizeof attempt->result, .used = m->target.used,
                                           .shift = {m->target.shift[X], m->target.shift[Y]}};
    if (!twin || !try_on_stage(ctx, relighter, twin, m, &attempt->result.psnr))
        return false;
    return find_unexplained(ctx, m, &attempt->result.error) &&
           (attempt->holder = recipe_new(ctx)) && recipe_set(ctx, attempt->holder, &found.value);
}

static bool find_lighting(Context *ctx, Relighter *relighter, const Image *picture,
                          const lumat_match_opts *opts, Recipe *recipe,
                          lumat_match_result *result) {
    const LightStage stage = relighter->stage;
    SCOPED(matching_free) Matching m = {.renewal = 1};
    SCOPED(attempt_free) Attempt best = {0};
    Lighting start;
    double before = -1;
    if (!clear_unknowns(ctx, opts->find, recipe) || !resolve_for(ctx, stage, recipe, &start) ||
        !target_new(ctx, relighter, picture, opts->mask, &m.target) ||
        !light_response_new(ctx, relighter, &m.target.bins, start.dome_only, &m.A) ||
        !measure_bins(ctx, &m))
        return false;
    for (int round = 1; round <= ROUNDS; round++) {
        SCOPED(attempt_free) Attempt attempt = {0};
        if (!solve_once(ctx, relighter, opts, recipe, &start, &m, &attempt) ||
            !report_progress(ctx, "Matching", (double)round / ROUNDS))
            return false;
        const bool has_outliers = find_outliers(&m) > LEAST_OUTLIERS,
                   is_settled = fabs(attempt.result.error - before) <= SETTLED * before;
        before = attempt.result.error, m.renewal = 0.5f;
        if (!best.holder || attempt.result.error < best.result.error) {
            const Attempt worse = best;
            best = attempt, attempt = worse;
        }
        if (is_settled)
            break;
        if (has_outliers && !reweigh(ctx, &m))
            return false;
    }
    *result = best.result, result->is_poor = result->error > POOR;
    return report_progress(ctx, "Matching", 1) &&
           check_error(ctx, stage.file->path, opts->find, result->error) &&
           container_is_unchanged(ctx, stage.file) && recipe_set(ctx, recipe, &best.holder->value);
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
