#include "photo/fit/kriging.h"

#include "base/jobs/parallel.h"
#include "base/math/cholesky.h"
#include "base/math/isa.h"

enum { MOST_KRIGED_LIGHTS = 256 };

static const double NARROWEST = 0.1, QUIETEST = 1e-3;

/* Of the constant term, whose value is all but unknown. */
static const double MEAN_VARIANCE = 100;

/* The log likelihood is scaled by this, since neighbouring photographs' errors are alike. */
static const double CONFIDENCE = 0.25;

static const double LEAST_SHARE = 1e-3;

static double covariance(const Kernel *kernel, Vec3 a, Vec3 b) {
    const double chord = length(a - b),
                 r = sqrt(3) * length((a - b) * (Vec3){1, 1, kernel->depth}) / kernel->width;
    const double linear = (double)a[X] * b[X] + (double)a[Y] * b[Y] + (double)a[Z] * b[Z];
    return (1 + r) * exp(-r) + linear + MEAN_VARIANCE +
           kernel->noise * exp(-chord / kernel->noise_width);
}

/* The mean chord from a light to its nearest neighbour. */
static double spacing_of(const Dome *dome) {
    double sum = 0;
    for (size_t i = 0; i < dome->lights; i++) {
        float nearest = 2;
        for (size_t j = 0; j < dome->lights; j++)
            if (j != i)
                nearest = min_f(nearest, length(dome_direction(dome, i) - dome_direction(dome, j)));
        sum += nearest;
    }
    return fmax(sum / dome->lights, 1e-6);
}

typedef struct {
    const Dome *dome;
    const Plane *samples;
    Kernel *kernels;
} Trial;

/* Row i of the inverse covariance, over its diagonal, gives the error that leaving out light i
 * would (Dubrule 1983). */
static void error_weights(const Kernel *kernel, size_t n, size_t i, double *row) {
    for (size_t j = 0; j < n; j++)
        row[j] = i == j;
    cholesky_solve(kernel->factor, n, row);
    const double diagonal = row[i];
    for (size_t j = 0; j < n; j++)
        row[j] = diagonal > 0 ? row[j] / diagonal : 0;
}

HOT_LOOP(void, add_planes, (float *sum, const double *weights, const Plane *planes, size_t n), sum,
         weights, planes, n) {
    for (size_t j = 0; j < n; j++)
        add_scaled(sum, (float)weights[j], planes[j], TILE_VALUES);
}

/* The share receives the log likelihood. */
static bool try_kernel(Context *ctx, void *job, size_t index) {
    const Trial *trial = job;
    Kernel *kernel = &trial->kernels[index];
    const size_t n = trial->dome->lights;
    SCOPED_MEMORY double *row = allocate(ctx, n, sizeof(double));
    if (!row || !(kernel->factor = allocate(ctx, n * n, sizeof(double))))
        return false;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            kernel->factor[i * n + j] =
                covariance(kernel, dome_direction(trial->dome, i), dome_direction(trial->dome, j));
    cholesky_factor(kernel->factor, n);
    for (size_t i = 0; i < n; i++) {
        error_weights(kernel, n, i, row);
        Plane error = {0};
        add_planes(error, row, trial->samples, n);
        kernel->share -= logf(clamp_f(inner_product(error, error, TILE_VALUES), 1e-30f, 1e30f));
    }
    return true;
}

static void share_out(Kriging *kriging) {
    Kernel *const first = kriging->kernels, *const end = first + kriging->count;
    double best = -INFINITY, total = 0;
    for (const Kernel *kernel = first; kernel < end; kernel++)
        best = fmax(best, kernel->share);
    for (Kernel *kernel = first; kernel < end; kernel++) {
        const double share = exp(CONFIDENCE * (kernel->share - best));
        kernel->share = share < LEAST_SHARE ? 0 : share;
        total += kernel->share;
    }
    for (Kernel *kernel = first; kernel < end; kernel++)
        kernel->share /= total;
}

bool kriging_new(Context *ctx, const Dome *dome, const Plane *samples, Kriging *kriging) {
    if (dome->lights > MOST_KRIGED_LIGHTS)
        return true;
    const double noise_width = spacing_of(dome) / 8;
    for (int width = 0; width < KERNEL_WIDTHS; width++)
        for (int noise = 0; noise < KERNEL_NOISES; noise++)
            for (int depth = 0; depth < KERNEL_DEPTHS; depth++)
                kriging->kernels[kriging->count++] =
                    (Kernel){ldexp(NARROWEST, width), QUIETEST * pow(10, noise), noise_width,
                             depth == 0 ? 1 : 0.1f};
    if (!parallel_for(ctx, NO_PROGRESS, kriging->count, try_kernel,
                      &(Trial){dome, samples, kriging->kernels}))
        return false;
    share_out(kriging);
    return true;
}

void kriging_free(Kriging *kriging) {
    for (size_t k = 0; k < kriging->count; k++)
        free(kriging->kernels[k].factor);
    *kriging = (Kriging){0};
}

bool kriging_weights(Context *ctx, const Kriging *kriging, const Dome *dome, Mixture around,
                     size_t left_out, float *weights) {
    const Vec3 direction = mixture_direction(dome, around);
    const size_t n = dome->lights;
    SCOPED_MEMORY double *own = allocate(ctx, n, sizeof(double));
    if (!own)
        return false;
    memset(weights, 0, n * sizeof(float));
    for (int k = 0; kriging->count == 0 && k < 3; k++)
        weights[around.lights[k]] += around.hats[k];
    for (const Kernel *kernel = kriging->kernels; kernel < kriging->kernels + kriging->count;
         kernel++) {
        if (kernel->share == 0)
            continue;
        if (left_out < n) {
            error_weights(kernel, n, left_out, own);
            for (size_t i = 0; i < n; i++)
                own[i] = i == left_out ? 0 : -own[i];
        } else {
            for (size_t i = 0; i < n; i++)
                own[i] = covariance(kernel, direction, dome_direction(dome, i));
            cholesky_solve(kernel->factor, n, own);
        }
        for (size_t i = 0; i < n; i++)
            weights[i] += (float)(kernel->share * own[i]);
    }
    return true;
}
