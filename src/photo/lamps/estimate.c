/* Which corrections a set of photographs needs. Each is kept only if it helps to predict
 * photographs that were left out, at pixels that were left out too. */
#include "photo/lamps/findings.h"

#include "image/compare.h"

enum { FOLDS = 4 };

/* With this many photographs, a lobe does no harm where it is not needed. */
enum { ENOUGH_FOR_GLOSS = 24 };

/* Lamps past 40 widths are as good as distant. */
static const float LEAST_CLOSENESS = 0.025f;

/* A closeness to start from, since slopes for the distance exist only once it is finite. */
static const float BARELY_NEAR = 1e-3f;

static const float POOR_FIT = 0.025f;

static void choose_photographs(const LampSamples *samples, LampProblem *problem) {
    size_t usable = 0, seen = 0;
    for (size_t i = 0; i < samples->count; i++)
        usable += !samples->photographs[i].is_left_out;
    for (const SampledPhotograph *own = samples->photographs;
         own < samples->photographs + samples->count; own++)
        if (!own->is_left_out && seen++ * MOST_FITTED >= problem->count * usable) {
            store3(problem->directions + 3 * problem->count, own->direction);
            problem->fitted[problem->count++] = own;
        }
}

static void find_trust(LampProblem *problem) {
    enum { PIXELS = SAMPLE_TILES * TILE_PIXELS };
    float means[PIXELS] = {0}, sorted[PIXELS];
    for (size_t i = 0; i < problem->count; i++)
        for (size_t k = 0; k < PIXELS; k++)
            means[k] +=
                sum3(plane_rgb(problem->fitted[i]->tiles[k / TILE_PIXELS], k % TILE_PIXELS));
    memcpy(sorted, means, sizeof means);
    const float dark = max_f(0.15f * percentile(sorted, PIXELS, 0.97), 1e-20f);
    for (size_t k = 0; k < PIXELS; k++)
        problem->trust[k / TILE_PIXELS][k % TILE_PIXELS] =
            1 - 1 / (1 + square(square(min_f(means[k] / dark, 100))));
}

/* For free(). */
static LampProblem *problem_of(Context *ctx, const LampSamples *samples) {
    LampProblem *problem = allocate(ctx, 1, sizeof(LampProblem));
    if (problem) {
        problem->samples = samples;
        choose_photographs(samples, problem);
        find_trust(problem);
    }
    return problem;
}

typedef struct {
    const LampProblem *problem;
    const LampTile *tile;
    float errors[MOST_FITTED];
} Test;

static bool test_fold(Context *ctx, void *job, size_t fold) {
    Test *test = job;
    const LampTile *tile = test->tile;
    Reflectance fit;
    if (!fit_all_but(ctx, tile->shading, tile->photographs, fold, FOLDS, &fit))
        return false;
    for (size_t i = fold; i < tile->shading.count; i += FOLDS) {
        Plane model;
        FOR_ISA(tile->shading.isa, shade_tile)(&tile->shading, &fit, i, model);
        for (size_t k = 0; k < TILE_PIXELS; k++)
            test->errors[i] +=
                test->problem->trust[HELD_OUT_TILE][k] *
                relative_error(sum3(plane_rgb(tile->photographs[i], k)), sum3(plane_rgb(model, k)),
                               sum3(plane_rgb(fit.mean, k)));
    }
    return true;
}

typedef struct {
    LampFit fit;
    float error; /* On what was left out. */
} Candidate;

static bool try_lamps(Context *ctx, const LampProblem *problem, LampUnknowns unknowns, int steps,
                      Candidate *candidate) {
    if (!solve_lamps(ctx, problem, unknowns, steps, &candidate->fit))
        return false;
    SCOPED_MEMORY LampTile *tile = lamp_tile(ctx, problem, &candidate->fit, HELD_OUT_TILE);
    Test test = {problem, tile};
    if (!tile || !parallel_for(ctx, NO_PROGRESS, FOLDS, test_fold, &test))
        return false;
    candidate->error = 0;
    for (size_t i = 0; i < problem->count; i++)
        candidate->error += test.errors[i];
    return true;
}

/* The worse the model suits the subject, as with gilding, the more of its error a false correction
 * can take up. A distance changes each photograph's shading, and so needs the most `caution`. */
static bool is_clearly_better(const Candidate *own, const Candidate *other, float caution) {
    return own->error < max_f(0.9f - caution * own->fit.misfit, 0.5f) * other->error;
}

/* A lobe would make highlights of uneven lamps, so those are roughly found without one. */
static bool first_guess(Context *ctx, const LampProblem *problem, LampUnknowns unknowns,
                        LampFit *fit) {
    if (!solve_lamps(ctx, problem, unknowns, 4, fit))
        return false;
    if (problem->count >= ENOUGH_FOR_GLOSS) {
        fit->nearness.gloss = UNKNOWN_GLOSS;
        return true;
    }
    SCOPED_MEMORY LampTile *tile = lamp_tile(ctx, problem, fit, HELD_OUT_TILE);
    if (!tile || !choose_gloss(ctx, tile->photographs, &tile->shading))
        return false;
    fit->nearness.gloss = tile->shading.gloss;
    return true;
}

/* On metal, a first guess with no lobe goes astray. If the fit is poor, this starts again from
 * equal, distant lamps and a lobe, and keeps the better. */
static bool doubt_first_guess(Context *ctx, const LampProblem *problem, LampUnknowns unknowns,
                              Candidate *best) {
    if (best->fit.misfit < POOR_FIT || !unknowns.strengths)
        return true;
    Candidate other = {{.nearness = {unknowns.distance ? BARELY_NEAR : best->fit.nearness.closeness,
                                     .gloss = UNKNOWN_GLOSS}}};
    if (!solve_lamps(ctx, problem, (LampUnknowns){.strengths = true}, 4, &other.fit) ||
        !try_lamps(ctx, problem, unknowns, 6, &other))
        return false;
    *best = other.error < best->error ? other : *best;
    return true;
}

/* Replaces the best candidate by one whose lamps are far away, unless that is clearly worse. */
static bool doubt_distance(Context *ctx, const LampProblem *problem, bool strengths,
                           Candidate *best) {
    Candidate far = *best;
    far.fit.nearness =
        (Nearness){.gloss = best->fit.nearness.gloss, .fresnel = best->fit.nearness.fresnel};
    if (!try_lamps(ctx, problem, (LampUnknowns){strengths}, 2, &far))
        return false;
    if (best->fit.nearness.closeness < LEAST_CLOSENESS || !is_clearly_better(best, &far, 3.5f))
        *best = far;
    return true;
}

bool estimate_lamps(Context *ctx, const LampSamples *samples, LampUnknowns unknowns,
                    Nearness *nearness, LampFinding *findings) {
    SCOPED_MEMORY LampProblem *problem = problem_of(ctx, samples);
    if (!problem)
        return false;

    Candidate best = {
        {.nearness.closeness = unknowns.distance ? BARELY_NEAR : nearness->closeness}};
    if (!first_guess(ctx, problem, unknowns, &best.fit) ||
        !try_lamps(ctx, problem, unknowns, 12, &best) ||
        !doubt_first_guess(ctx, problem, unknowns, &best) ||
        (unknowns.distance && !doubt_distance(ctx, problem, unknowns.strengths, &best)) ||
        !compare_lamps(ctx, problem, &best.fit, findings))
        return false;
    *nearness = best.fit.nearness;
    Candidate equal = best;
    memset(equal.fit.logs, 0, sizeof equal.fit.logs);
    if (unknowns.strengths && !try_lamps(ctx, problem, (LampUnknowns){0}, 1, &equal))
        return false;
    return settle_strengths(ctx, samples, unknowns.strengths, is_clearly_better(&best, &equal, 1),
                            findings);
}

bool shading_error(Context *ctx, const LampSamples *samples, float *error) {
    SCOPED_MEMORY LampProblem *problem = problem_of(ctx, samples);
    SCOPED_MEMORY LampFinding *findings = allocate(ctx, samples->count, sizeof(LampFinding));
    LampFit fit = {0};
    if (!problem || !findings ||
        !solve_lamps(ctx, problem, (LampUnknowns){.strengths = true}, 6, &fit) ||
        !compare_lamps(ctx, problem, &fit, findings))
        return false;
    float sum = 0, count = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (!samples->photographs[i].is_left_out)
            sum += findings[i].whole_misfit, count++;
    *error = sum / count;
    return true;
}
