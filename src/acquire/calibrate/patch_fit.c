#include "acquire/calibrate/calibrate.h"

#include "acquire/calibrate/grid.h"
#include "image/compare.h"

enum { PATCH = 4, ROUNDS = 6 };
enum { TARGET = 2, NUISANCE, PICTURES };

/* The inner products and the means of the pictures, in each channel of one patch. */
typedef struct {
    Rgb products[PICTURES][PICTURES], means[PICTURES];
    float count;
} Patch;

static void gather(const SampleGrid *samples, const PatchFit *fit, const Grid *grid,
                   Patch *patches) {
    const Rgb *pictures[PICTURES] = {fit->basis[0], fit->basis[1], fit->target, fit->nuisance};
    for (size_t k = 0; k < sample_count(samples); k++) {
        if (samples->saturated[k] || (fit->skipped && fit->skipped[k]))
            continue;
        Patch *patch = &patches[grid_square(grid, k)];
        Rgb values[PICTURES];
        for (int a = 0; a < PICTURES; a++) {
            values[a] = pictures[a] ? pictures[a][k] / samples->white : BLACK;
            patch->means[a] += values[a];
            for (int b = 0; b <= a; b++)
                patch->products[a][b] += values[a] * values[b];
        }
        patch->count++;
    }
    for (Patch *patch = patches; patch < patches + grid_count(grid); patch++) {
        const Rgb *along = patch->products[NUISANCE];
        for (int a = 0; a < NUISANCE; a++) {
            patch->means[a] /= max_f(patch->count, 1);
            for (int b = 0; b <= a; b++)
                patch->products[a][b] -= along[a] * safe_divide(along[b], along[NUISANCE]);
        }
    }
}

/* The mean square of what the coefficients leave. */
static float misfit(const Patch *patch, const float x[2], float shyness) {
    const Rgb(*p)[PICTURES] = patch->products;
    const Rgb squares = p[TARGET][TARGET] - 2 * (x[0] * p[TARGET][0] + x[1] * p[TARGET][1]) +
                        x[0] * x[0] * p[0][0] + 2 * x[0] * x[1] * p[1][0] + x[1] * x[1] * p[1][1];
    const Rgb left = patch->means[TARGET] - x[0] * patch->means[0] - x[1] * patch->means[1];
    return max_f(brightness(squares), 0) / max_f(patch->count - 1, 1) +
           shyness * square(brightness(left));
}

/* No patch weighs more than one with this share of the median misfit. Less lets a lucky few decide.
 */
static const float FULL_TRUST = 0.3f;

bool fit_patches(Context *ctx, const SampleGrid *samples, const PatchFit *fit,
                 PatchCoefficients *result) {
    const Grid grid = grid_of(samples->size, PATCH);
    const size_t count = grid_count(&grid);
    SCOPED_MEMORY Patch *patches = allocate(ctx, count, sizeof(Patch));
    SCOPED_MEMORY float *misfits = allocate(ctx, count, sizeof(float));
    if (!patches || !misfits)
        return false;
    gather(samples, fit, &grid, patches);

    *result = (PatchCoefficients){0};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t k = 0; k < count; k++)
            misfits[k] = misfit(&patches[k], result->value, 0);
        const float least = FULL_TRUST * percentile(misfits, count, 0.5) + 1e-10f;

        double a = 1 / square(fit->prior[0] + 1e-9f), b = 0, c = 1 / square(fit->prior[1] + 1e-9f);
        double u = 0, v = 0;
        for (const Patch *patch = patches; patch < patches + count; patch++) {
            const double weight = 1 / (misfit(patch, result->value, fit->shyness) + least);
            a += weight * sum3(patch->products[0][0]);
            b += weight * sum3(patch->products[1][0]);
            c += weight * sum3(patch->products[1][1]);
            u += weight * sum3(patch->products[TARGET][0]);
            v += weight * sum3(patch->products[TARGET][1]);
        }
        const double determinant = fmax(a * c - b * b, 1e-7 * a * c);
        *result = (PatchCoefficients){
            {(float)((c * u - b * v) / determinant), (float)((a * v - b * u) / determinant)},
            {(float)(c / determinant), (float)(a / determinant)}};
    }
    return true;
}
