/* The prior is a Gaussian process, whose covariance C falls off exponentially along each axis. With
 * patterns H of 1 and -1, the likeliest light is C H' (H C H' + ridge) \ y. */
#include "acquire/multiplex/multiplex.h"

#include "acquire/codes/gray_code.h"
#include "base/jobs/parallel.h"
#include "base/math/cholesky.h"

/* The covariance's length in pixels, and the noise's variance for each pixel. */
static const double LENGTH = 6, RIDGE = 0.01;

/* How often a pattern changes sign along each axis. */
typedef struct {
    uint32_t along[2];
    float fineness;
} Sequency;

static uint32_t extent_of(Size size, int axis) { return axis == X ? size.width : size.height; }

static bool is_before(Sequency a, Sequency b) {
    return a.fineness < b.fineness || (a.fineness == b.fineness && a.along[Y] < b.along[Y]);
}

/* The patterns in order. Each row of sequencies has a next one, and the coarsest of those is taken.
 */
static void list_patterns(Size size, size_t count, Sequency *patterns) {
    uint32_t next[MOST_WALSH_PATTERNS + 1] = {0};
    for (size_t k = 0; k < count; k++) {
        Sequency best = {.fineness = INFINITY};
        for (uint32_t v = 0; v < size.height && (v == 0 || next[v - 1] > 0); v++) {
            const Sequency candidate = {
                {next[v], v}, (float)next[v] / (float)size.width + (float)v / (float)size.height};
            if (next[v] < size.width && is_before(candidate, best))
                best = candidate;
        }
        patterns[k] = best;
        next[best.along[Y]]++;
    }
}

/* Walsh's function, stretched over the extent. */
static bool is_positive(uint32_t sequency, uint32_t position, uint32_t extent) {
    const int bits = bits_for(extent);
    const uint32_t place =
                       (uint32_t)((((uint64_t)position * 2 + 1) << bits) / (2 * (uint64_t)extent)),
                   code = sequency ^ sequency >> 1;
    uint32_t sign = 0;
    for (int bit = 0; bit < bits; bit++)
        sign ^= code >> bit & place >> (bits - 1 - bit);
    return !(sign & 1);
}

void walsh_draw(Size size, size_t index, uint8_t *slide) {
    Sequency patterns[MOST_WALSH_PATTERNS + 1];
    list_patterns(size, index + 1, patterns);
    for (uint32_t x = 0; x < size.width; x++)
        slide[x] = is_positive(patterns[index].along[X], x, size.width);
    for (uint32_t y = 1; y < size.height; y++) { /* The first row is positive along y. */
        const bool is_flipped = !is_positive(patterns[index].along[Y], y, size.height);
        for (uint32_t x = 0; x < size.width; x++)
            slide[(size_t)y * size.width + x] = slide[x] ^ is_flipped;
    }
}

typedef struct {
    Size size;
    size_t count;
    const Sequency *patterns;
    const double *smoothed[2]; /* C H' along each axis, as [pattern][position]. */
    const double *L;
    Matrix *inverse;
} Inversion;

/* A pass each way makes the two sides of the exponential. */
static void smooth_pattern(uint32_t sequency, uint32_t extent, double *smoothed) {
    const double decay = exp(-1 / LENGTH);
    double sum = 0;
    for (uint32_t k = 0; k < extent; k++)
        smoothed[k] = sum = decay * sum + (is_positive(sequency, k, extent) ? 1 : -1);
    sum = 0;
    for (uint32_t k = extent; k-- > 0;) {
        smoothed[k] += decay * sum;
        sum = decay * sum + (is_positive(sequency, k, extent) ? 1 : -1);
    }
}

/* Multiplies A by one axis's part of H C H'. */
static bool multiply_by_axis(Context *ctx, const Inversion *own, int axis, double *smoothed,
                             double *A) {
    const uint32_t extent = extent_of(own->size, axis);
    SCOPED_MEMORY double *signs = allocate(ctx, extent, sizeof(double));
    for (size_t a = 0; signs && a < own->count; a++) {
        smooth_pattern(own->patterns[a].along[axis], extent, smoothed + a * extent);
        for (uint32_t k = 0; k < extent; k++)
            signs[k] = is_positive(own->patterns[a].along[axis], k, extent) ? 1 : -1;
        for (size_t b = 0; b <= a; b++) {
            double sum = 0;
            for (uint32_t k = 0; k < extent; k++)
                sum += signs[k] * smoothed[b * extent + k];
            A[a * own->count + b] = (axis == X ? 1 : A[a * own->count + b]) * sum;
        }
    }
    return signs != NULL;
}

static bool solve_pixel(Context *ctx, void *job, size_t i) {
    (void)ctx;
    const Inversion *own = job;
    const Size size = own->size;
    double x[MOST_WALSH_PATTERNS + 1];
    Entry row[MOST_WALSH_PATTERNS + 1];
    for (size_t k = 0; k < own->count; k++)
        x[k] = own->smoothed[X][k * size.width + i % size.width] *
               own->smoothed[Y][k * size.height + i / size.width];
    cholesky_solve(own->L, own->count, x);

    for (size_t k = 0; k < own->count; k++)
        row[k] = entry_of((uint32_t)k, splat3((float)x[k]));
    matrix_set_row(own->inverse, (uint32_t)i, row, own->count);
    return true;
}

bool walsh_inverse(Context *ctx, Size size, size_t count, Matrix *inverse) {
    Sequency patterns[MOST_WALSH_PATTERNS + 1];
    list_patterns(size, count, patterns);
    SCOPED_MEMORY double *A = allocate(ctx, count * count, sizeof(double));
    SCOPED_MEMORY double *across = allocate(ctx, count * size.width, sizeof(double));
    SCOPED_MEMORY double *down = allocate(ctx, count * size.height, sizeof(double));
    Inversion job = {size, count, patterns, {across, down}, A, inverse};
    if (!A || !across || !down || !multiply_by_axis(ctx, &job, X, across, A) ||
        !multiply_by_axis(ctx, &job, Y, down, A))
        return false;
    for (size_t k = 0; k < count; k++)
        A[k * count + k] += RIDGE * (double)pixel_count(size);
    cholesky_factor(A, count);
    return matrix_new_dense(ctx, (uint32_t)pixel_count(size), (uint32_t)count, inverse) &&
           parallel_for(ctx, (Progress){"Inverting the patterns", 0, 1}, pixel_count(size),
                        solve_pixel, &job);
}
