/* Which specular lobe a subject needs, if any. On a matte one, with few photographs or uneven
 * lamps, a lobe would make highlights out of noise. */
#include "photo/fit/reflectance.h"

#include "image/compare.h"

enum { MOST_FOLDS = 12 };
enum { MATTE, EACH_ITS_OWN, LONG_TAILS, SHORT_TAILS, KINDS };

/* A kind of lobe must leave at most this share of the squared error of those before it. */
static const double CLEAR_GAIN = 0.95;

bool fit_all_but(Context *ctx, Shading shading, const Plane *photographs, size_t fold, size_t folds,
                 Reflectance *fit) {
    SCOPED_MEMORY float *directions = allocate(ctx, shading.count, sizeof(float[3]));
    SCOPED_MEMORY Plane *kept = allocate_lines(ctx, shading.count * sizeof(Plane));
    if (!directions || !kept)
        return false;
    Shading rest = shading;
    rest.directions = directions, rest.count = 0;
    for (size_t i = 0; i < shading.count; i++)
        if (i % folds != fold) {
            store3(directions + 3 * rest.count, load3(shading.directions + 3 * i));
            memcpy(kept[rest.count++], photographs[i], sizeof(Plane));
        }
    return fit_reflectance(ctx, rest, kept, fit);
}

typedef struct {
    Shading shading;
    const Plane *samples;
    size_t folds;
    Gloss kinds[KINDS];
    double errors[MOST_FOLDS][KINDS];
} Validation;

static bool try_fold(Context *ctx, void *job, size_t fold) {
    Validation *v = job;
    for (int kind = 0; kind < KINDS; kind++) {
        Shading shading = v->shading, alone;
        Reflectance fit;
        shading.gloss = v->kinds[kind];
        if (!fit_all_but(ctx, shading, v->samples, fold, v->folds, &fit))
            return false;
        for (size_t i = fold; i < shading.count; i += v->folds) {
            Plane residual;
            memcpy(residual, v->samples[i], sizeof(Plane));
            alone = shading, alone.directions += 3 * i, alone.count = 1;
            FOR_ISA(shading.isa, find_residuals)(&alone, &fit, &residual);
            v->errors[fold][kind] += inner_product(residual, residual, TILE_VALUES);
        }
    }
    return true;
}

/* The medians over the pixels that have light. */
static bool find_usual_gloss(Context *ctx, void *job, size_t step) {
    Validation *v = job;
    Shading shading = v->shading;
    Gloss *gloss = &v->kinds[LONG_TAILS + step];
    *gloss = step == 0 ? UNKNOWN_GLOSS : (Gloss){0.55f, .has_short_tails = true};
    for (int round = 0; round < 6; round++) {
        Reflectance fit;
        shading.gloss = *gloss;
        shading.gloss.strength *= round > 2; /* The first rounds are not drawn to a poor guess. */
        if (!fit_reflectance(ctx, shading, v->samples, &fit))
            return false;
        float alphas[TILE_PIXELS], strengths[TILE_PIXELS], total = 0;
        size_t count = 0;
        for (size_t k = 0; k < TILE_VALUES; k++)
            total += fit.mean[k];
        for (size_t k = 0; k < TILE_PIXELS; k++)
            if (sum3(plane_rgb(fit.mean, k)) > 0.2f * total / TILE_PIXELS)
                alphas[count] = sqrtf(fit.alpha_squared[k]),
                strengths[count++] = sum3(plane_rgb(fit.specular, k)) / 3;
        if (count > 0)
            gloss->alpha = percentile(alphas, count, 0.5),
            gloss->strength = percentile(strengths, count, 0.5);
    }
    return true;
}

bool choose_gloss(Context *ctx, const Plane *photographs, Shading *shading) {
    Validation v = {*shading,
                    photographs,
                    min_size(shading->count, MOST_FOLDS),
                    {[EACH_ITS_OWN] = UNKNOWN_GLOSS}};
    if (!parallel_for(ctx, NO_PROGRESS, KINDS - LONG_TAILS, find_usual_gloss, &v) ||
        !parallel_for(ctx, NO_PROGRESS, v.folds, try_fold, &v))
        return false;
    double least = INFINITY;
    for (int kind = 0; kind < KINDS; kind++) {
        double error = 0;
        for (size_t fold = 0; fold < v.folds; fold++)
            error += v.errors[fold][kind];
        if (kind == MATTE || error < CLEAR_GAIN * least)
            least = error, shading->gloss = v.kinds[kind];
    }
    return true;
}

bool choose_lobes(Context *ctx, Photographed *stage) {
    SCOPED_MEMORY Plane *samples = allocate_lines(ctx, stage->dome->lights * sizeof(Plane));
    if (!samples)
        return false;
    stage->isa = isa_in_use();
    sample_photographs(stage, samples);
    Shading shading = shading_of(stage);
    const bool ok = choose_gloss(ctx, samples, &shading);
    stage->gloss = shading.gloss;
    return ok;
}
