#include "photo/fit/method.h"

#include "image/compare.h"

enum { MOST_FOLDS = 12, BLENDS = 5 };

/* A photograph whose lamp is farther than this outside the others' is not judged. */
static const float MOST_OUTSIDE = 0.02f;

HOT_LOOP(void, take_roots, (Plane * planes, size_t count), planes, count) {
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < TILE_VALUES; k++)
            planes[i][k] = sqrtf(planes[i][k]);
}

bool fit_by_method(Context *ctx, const PredictionMethod *method, Plane *photographs, bool is_fitted,
                   Reflectance *fit) {
    if (method->way.on_roots)
        take_roots(photographs, method->shading.count);
    if (!is_fitted && !fit_reflectance(ctx, method->shading, photographs, fit))
        return false;
    FOR_ISA(method->shading.isa, find_residuals)(&method->shading, fit, photographs);
    return true;
}

typedef struct {
    const Dome *dome;
    const PredictionMethod *method;
    const Plane *samples, *coded; /* Linear, and as the method takes them. */
    size_t folds;
    double errors[MOST_FOLDS][BLENDS]; /* Sums of logarithms, as a mean PSNR has. */
} Trial;

static float blend_of(int k) { return (float)k / (BLENDS - 1); }

/* NULL if the lights that are left make none. `numbers` receives theirs in the whole dome. */
static Dome *dome_without(const Trial *trial, size_t fold, float *directions, uint32_t *numbers) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < trial->dome->lights; i++)
        if (i % trial->folds != fold) {
            store3(directions + 3 * (size_t)count, dome_direction(trial->dome, i));
            numbers[count++] = i;
        }
    return dome_of_hull(&(Context){.threads = 1}, directions, count);
}

static void judge(const Trial *trial, const Reflectance *fit, const Plane *residuals,
                  const PredictedLamp *lamp, const Plane truth, double errors[BLENDS]) {
    const PredictionMethod *method = trial->method;
    Plane ends[2] = {0}, mixed;
    for (int k = 0; k < 2; k++)
        FOR_ISA(method->shading.isa, add_predicted)
    (&method->shading, (PredictionWay){method->way.on_roots, (float)k}, fit, residuals, lamp,
     ends[k]);
    memcpy(mixed, truth, sizeof mixed);
    const float white = max_f(percentile(mixed, TILE_VALUES, 0.99), 1e-20f);
    for (int k = 0; k < BLENDS; k++) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            mixed[i] = ends[0][i] + blend_of(k) * (ends[1][i] - ends[0][i]);
        errors[k] += log(clipped_error(truth, mixed, white) + 1e-12);
    }
}

static bool try_fold(Context *ctx, void *job, size_t fold) {
    Trial *trial = job;
    const Shading *shading = &trial->method->shading;
    const size_t lights = shading->count;
    SCOPED_MEMORY float *directions = allocate(ctx, lights, sizeof(float[3]));
    SCOPED_MEMORY float *weights = allocate(ctx, lights, sizeof(float));
    SCOPED_MEMORY uint32_t *numbers = allocate(ctx, lights, sizeof(uint32_t));
    SCOPED_MEMORY Plane *residuals = allocate_lines(ctx, lights * sizeof(Plane));
    Reflectance fit;
    if (!directions || !weights || !numbers || !residuals ||
        !fit_all_but(ctx, *shading, trial->coded, fold, trial->folds, &fit))
        return false;
    memcpy(residuals, trial->coded, lights * sizeof(Plane));
    FOR_ISA(shading->isa, find_residuals)(shading, &fit, residuals);
    SCOPED(dome_release) Dome *rest = dome_without(trial, fold, directions, numbers);
    for (size_t i = fold; rest && i < lights; i += trial->folds) {
        const Vec3 direction = dome_direction(trial->dome, i);
        PredictedLamp lamp = {lamp_mixture(rest, direction), direction, WHITE, weights};
        if (lamp.around.chord > MOST_OUTSIDE)
            continue;
        for (int k = 0; k < 3; k++)
            lamp.around.lights[k] = numbers[lamp.around.lights[k]];
        if (!kriging_weights(ctx, &trial->method->kriging, trial->dome, lamp.around, i, weights))
            return false;
        judge(trial, &fit, residuals, &lamp, trial->samples[i], trial->errors[fold]);
    }
    return true;
}

/* Fills in the rest of a method whose `on_roots` is set. */
static bool try_method(Context *ctx, const Dome *dome, const Plane *samples,
                       PredictionMethod *method, double *error) {
    const size_t bytes = dome->lights * sizeof(Plane);
    SCOPED_MEMORY Plane *coded = allocate_lines(ctx, bytes);
    SCOPED_MEMORY Plane *residuals = allocate_lines(ctx, bytes);
    if (!coded || !residuals)
        return false;
    memcpy(coded, samples, bytes), memcpy(residuals, samples, bytes);
    if (method->way.on_roots)
        take_roots(coded, dome->lights);
    Reflectance fit;
    Trial trial = {dome, method, samples, coded, min_size(dome->lights, MOST_FOLDS)};
    if (!choose_gloss(ctx, coded, &method->shading) ||
        !fit_by_method(ctx, method, residuals, false, &fit) ||
        !kriging_new(ctx, dome, residuals, &method->kriging) ||
        !parallel_for(ctx, NO_PROGRESS, trial.folds, try_fold, &trial))
        return false;
    *error = INFINITY;
    for (int k = 0; k < BLENDS; k++) {
        double sum = 0;
        for (size_t fold = 0; fold < trial.folds; fold++)
            sum += trial.errors[fold][k];
        if (sum < *error)
            *error = sum, method->way.blend = blend_of(k);
    }
    return true;
}

bool choose_method(Context *ctx, const Photographed *stage, PredictionMethod *method) {
    SCOPED_MEMORY Plane *samples = allocate_lines(ctx, stage->dome->lights * sizeof(Plane));
    if (!samples)
        return false;
    sample_photographs(stage, samples);
    *method = (PredictionMethod){shading_of(stage)};
    method->shading.isa = isa_in_use();
    PredictionMethod other = {method->shading, {.on_roots = true}};
    double linear = 0, on_roots = 0;
    const bool ok = try_method(ctx, stage->dome, samples, method, &linear) &&
                    try_method(ctx, stage->dome, samples, &other, &on_roots);
    const bool swaps = ok && on_roots < linear;
    kriging_free(swaps ? &method->kriging : &other.kriging);
    if (swaps)
        *method = other;
    return ok;
}
