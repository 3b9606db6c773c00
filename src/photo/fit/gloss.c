/* Whether a stage's subject needs a specular lobe. On a matte one, with few photographs or uneven
 * lamps, that lobe would make highlights out of noise. */

#include "photo/fit/reflectance.h"

enum { MOST_FOLDS = 12 };

/* The lobe must leave at most this share of the squared error. */
static const double CLEAR_GAIN = 0.95;

typedef struct {
    const Photographed *stage;
    const Plane *samples;
    size_t folds;
    double errors[MOST_FOLDS][2]; /* Matte, and glossy. */
} Validation;

/* It leaves out the lights whose number, modulo the folds, is `fold`. */
static bool try_fold(Context *ctx, void *job, size_t fold) {
    Validation *v = job;
    const size_t lights = v->stage->dome->lights;
    SCOPED_MEMORY float *directions = allocate(ctx, lights, sizeof(float[3]));
    SCOPED_MEMORY Plane *kept = allocate_lines(ctx, lights * sizeof(Plane));
    SCOPED_MEMORY Plane *residuals = allocate_lines(ctx, lights * sizeof(Plane));
    if (!directions || !kept || !residuals)
        return false;
    Dome rest = {.directions = directions};
    for (size_t i = 0; i < lights; i++)
        if (i % v->folds != fold) {
            store3(directions + 3 * (size_t)rest.lights, dome_direction(v->stage->dome, i));
            memcpy(kept[rest.lights++], v->samples[i], sizeof(Plane));
        }
    for (int glossy = 0; glossy < 2; glossy++) {
        const Photographed part = {v->stage->T, &rest, v->stage->isa, glossy};
        Reflectance fit;
        if (!FOR_ISA(part.isa, fit_reflectance)(ctx, &part, kept, &fit))
            return false;
        memcpy(residuals, v->samples, lights * sizeof(Plane));
        FOR_ISA(part.isa, find_residuals)(v->stage, &fit, residuals);
        for (size_t i = fold; i < lights; i += v->folds)
            v->errors[fold][glossy] += inner_product(residuals[i], residuals[i], TILE_VALUES);
    }
    return true;
}

bool choose_lobes(Context *ctx, Photographed *stage) {
    const size_t lights = stage->dome->lights;
    SCOPED_MEMORY Plane *samples = allocate_lines(ctx, lights * sizeof(Plane));
    if (!samples)
        return false;
    stage->isa = isa_in_use();
    sample_photographs(stage, samples);
    Validation v = {stage, samples, min_size(lights, MOST_FOLDS)};
    if (!parallel_for(ctx, NO_PROGRESS, v.folds, try_fold, &v))
        return false;
    double matte = 0, glossy = 0;
    for (size_t fold = 0; fold < v.folds; fold++)
        matte += v.errors[fold][0], glossy += v.errors[fold][1];
    stage->is_glossy = glossy < CLEAR_GAIN * matte;
    return true;
}
