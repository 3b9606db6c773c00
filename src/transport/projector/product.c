/* Products of a projector's T with one vector, or with a bundle of them at a time. */
#include "transport/projector/projector.h"

#include "base/jobs/parallel.h"
#include "transport/kernels/kernels.h"

/* A term as passes: A B C x from the right, or C' B' A' x. */
typedef struct {
    const Matrix *matrix;
    bool scatters; /* It reads its input in order. Otherwise it makes its sums in order. */
    Rgb *sums;     /* NULL for a term's last pass. */
} Pass;

typedef struct {
    Pass passes[MAX_FACTORS];
    size_t count;
    bool starts_early; /* Its first pass takes each stripe of x while that is in the cache. */
} Chain;

/* Declare it SCOPED(bundle_free). */
typedef struct {
    const Products *job;
    size_t width;
    size_t first, count; /* The job's vectors that it holds. */
    bool is_last;
    Chain chains[MAX_TERMS];
    Rgb *x;         /* NULL if every chain starts early. */
    Rgb *scattered; /* The sums of the last passes that scatter, or NULL if none does. */
} Bundle;

static void bundle_free(Bundle *bundle) {
    free(bundle->x);
    free(bundle->scattered);
    for (size_t t = 0; t < MAX_TERMS; t++)
        for (size_t k = 0; k < MAX_FACTORS; k++)
            free(bundle->chains[t].passes[k].sums);
}

static size_t length_of_x(const Products *job) {
    return pixel_count(job->transpose ? job->T->camera.size : job->T->projector.size);
}

static size_t length_of_y(const Products *job) {
    return pixel_count(job->transpose ? job->T->projector.size : job->T->camera.size);
}

static size_t sum_count(const Pass *pass) {
    return pass->scatters ? pass->matrix->columns : pass->matrix->rows;
}

/* With one vector, or a dense matrix, a first pass waits for all of x, so that threads share it. */
static bool plan_term(Context *ctx, const Term *term, Bundle *bundle, Chain *chain) {
    const Products *job = bundle->job;
    for (size_t k = 0; k < term->count; k++) {
        const Factor *factor = &term->factors[job->transpose ? k : term->count - 1 - k];
        Pass *pass = &chain->passes[chain->count++];
        *pass = (Pass){&factor->matrix, factor->transposed != job->transpose};
        Rgb **sums = k + 1 < term->count ? &pass->sums : pass->scatters ? &bundle->scattered : NULL;
        if (sums && !*sums && !(*sums = vectors_new(ctx, sum_count(pass), bundle->width)))
            return false;
    }
    chain->starts_early =
        bundle->width > 1 && chain->passes->scatters && chain->passes->matrix->starts;
    return chain->starts_early || bundle->x ||
           (bundle->x = allocate_lines(ctx, length_of_x(job) * bundle->width * sizeof(Rgb)));
}

static Rgb *sums_of(const Bundle *bundle, const Pass *pass) {
    return pass->sums ? pass->sums : bundle->scattered;
}

static const Rgb *input_of(const Bundle *bundle, const Chain *chain, size_t pass) {
    return pass > 0 ? chain->passes[pass - 1].sums : bundle->x;
}

enum { STRIPE = 256, STRIPES_IN_PART = 32, PART = STRIPE * STRIPES_IN_PART }; /* In pixels. */

/* The processor does not foresee reads from so many places, so each is fetched this far ahead. */
enum { FLOATS_AHEAD = 256 };

/* `width` is the bundle's, as a constant. Spare places repeat its last vector. */
static inline void take_stripe(const Bundle *bundle, size_t width, size_t first, size_t count,
                               Rgb *restrict x) {
    const Products job = *bundle->job;
    const float *given[BUNDLE];
    for (size_t v = 0; v < width; v++)
        given[v] = job.x + job.stride * (first + (bundle->first + min_size(v, bundle->count - 1)) *
                                                     length_of_x(&job));
    for (size_t i = 0; i + 1 < count; i++)
#pragma GCC unroll 8
        for (size_t v = 0; v < width; v++) {
            if (i % RGBS_IN_LINE == 0)
                __builtin_prefetch(given[v] + job.stride * i + FLOATS_AHEAD, 0, 2);
            x[i * width + v] = job.gain * load_padded(given[v] + job.stride * i);
        }
    for (size_t v = 0; v < width; v++)
        x[(count - 1) * width + v] = job.gain * load3(given[v] + job.stride * (count - 1));
}

HOT_LOOP(bool, take_x, (Context * ctx, void *own, size_t part), ctx, own, part) {
    (void)ctx;
    const Bundle *bundle = own;
    const size_t end = min_size((part + 1) * PART, length_of_x(bundle->job));
    _Alignas(CACHE_LINE) Rgb stripe[STRIPE * BUNDLE];
    for (size_t first = part * PART; first < end; first += STRIPE) {
        const size_t count = min_size(STRIPE, end - first);
        Rgb *x = bundle->x ? bundle->x + first * bundle->width : stripe;
        if (!bundle->job->x)
            for (size_t k = 0; k < count * bundle->width; k++)
                x[k] = splat3(bundle->job->gain);
        else if (bundle->width == 1)
            take_stripe(bundle, 1, first, count, x);
        else
            take_stripe(bundle, BUNDLE, first, count, x);
        for (const Chain *chain = bundle->chains; chain < bundle->chains + MAX_TERMS; chain++)
            if (chain->starts_early)
                matrix_multiply_rows(chain->passes->matrix, true, first, count, bundle->width, x,
                                     sums_of(bundle, chain->passes));
    }
    return true;
}

/* A last pass that makes its sums in order waits for put_y(), so that they stay in the cache. */
static bool make_middle_passes(Context *ctx, const Bundle *bundle, const Chain *chain) {
    for (size_t k = chain->starts_early; k < chain->count; k++) {
        const Pass *pass = &chain->passes[k];
        if ((pass->sums || pass->scatters) &&
            !matrix_multiply_add(ctx, pass->matrix, pass->scatters, bundle->width,
                                 input_of(bundle, chain, k), sums_of(bundle, pass)))
            return false;
    }
    return true;
}

/* The vectors are sorted out in the cache, so that memory is written in long runs. */
static inline void put_stripe(const Bundle *bundle, size_t width, size_t first, size_t count,
                              const Rgb *sums) {
    float sorted[BUNDLE][3 * (size_t)STRIPE + CACHE_LINE / sizeof(float)];
    for (size_t j = 0; j < count; j++)
#pragma GCC unroll 8
        for (size_t v = 0; v < width; v++) {
            if (v % RGBS_IN_LINE == 0)
                __builtin_prefetch(sums + (j + STRIPE) * width + v, 1, 2);
            /* The next pixel covers the fourth float. */
            memcpy(sorted[v] + 3 * j, &sums[j * width + v], sizeof(Rgb));
        }
    for (size_t v = 0; v < bundle->count; v++)
        memcpy(bundle->job->y + 3 * ((bundle->first + v) * length_of_y(bundle->job) + first),
               sorted[v], count * sizeof(float[3]));
}

/* It leaves `scattered` at zero, for the next bundle. */
HOT_LOOP(bool, put_y, (Context * ctx, void *own, size_t part), ctx, own, part) {
    (void)ctx;
    const Bundle *bundle = own;
    const size_t end = min_size((part + 1) * PART, length_of_y(bundle->job));
    _Alignas(CACHE_LINE) Rgb stripe[STRIPE * BUNDLE];
    for (size_t first = part * PART; first < end; first += STRIPE) {
        const size_t count = min_size(STRIPE, end - first),
                     bytes = count * bundle->width * sizeof(Rgb);
        Rgb *sums = bundle->scattered ? bundle->scattered + first * bundle->width
                                      : memset(stripe, 0, bytes);
        for (size_t t = 0; t < bundle->job->T->term_count; t++) {
            const Chain *chain = &bundle->chains[t];
            const Pass *last = &chain->passes[chain->count - 1];
            if (!last->scatters)
                matrix_multiply_rows(last->matrix, false, first, count, bundle->width,
                                     input_of(bundle, chain, chain->count - 1), sums);
        }
        if (bundle->width == 1)
            put_stripe(bundle, 1, first, count, sums);
        else
            put_stripe(bundle, BUNDLE, first, count, sums);
        if (bundle->scattered && !bundle->is_last)
            memset(sums, 0, bytes);
    }
    return true;
}

static bool multiply_bundle(Context *ctx, Bundle *bundle) {
    const Products *job = bundle->job;
    const size_t parts = divide_up(length_of_x(job), PART);
    /* Early passes add to the same sums from every part, so a bundle's parts go in turn. */
    for (size_t part = 0; bundle->width > 1 && part < parts; part++)
        take_x(ctx, bundle, part);
    if (bundle->width == 1 && !parallel_for(ctx, NO_PROGRESS, parts, take_x, bundle))
        return false;
    for (size_t t = 0; t < job->T->term_count; t++)
        if (!make_middle_passes(ctx, bundle, &bundle->chains[t]))
            return false;
    if (!parallel_for(ctx, NO_PROGRESS, divide_up(length_of_y(job), PART), put_y, bundle))
        return false;
    for (size_t t = 0; !bundle->is_last && t < job->T->term_count; t++)
        for (Pass *pass = bundle->chains[t].passes; pass->sums; pass++)
            memset(pass->sums, 0, sum_count(pass) * bundle->width * sizeof(Rgb));
    return true;
}

typedef struct {
    const Products *job;
    size_t width, workers;
} Sharing;

/* Each worker keeps its memory from one bundle to the next. */
static bool multiply_share(Context *ctx, void *own, size_t worker) {
    const Sharing *sharing = own;
    const size_t width = sharing->width, count = sharing->job->count;
    const ProjectorTransport *T = sharing->job->T;
    SCOPED(bundle_free) Bundle bundle = {sharing->job, width};
    bool ok = true;
    for (size_t t = 0; ok && t < T->term_count; t++)
        ok = plan_term(ctx, &T->terms[t], &bundle, &bundle.chains[t]);
    for (size_t first = worker * width; ok && first < count; first += sharing->workers * width) {
        bundle.first = first, bundle.count = min_size(count - first, width);
        bundle.is_last = first + sharing->workers * width >= count;
        ok = keep_going(ctx) && multiply_bundle(ctx, &bundle);
    }
    return ok;
}

/* Threads take whole bundles if that keeps most of them busy, and otherwise share each one. */
bool multiply_all(Context *ctx, const Products *products) {
    const size_t width = products->count < BUNDLE / 2 ? 1 : BUNDLE, threads = thread_count(ctx),
                 workers = min_size(divide_up(products->count, width), threads);
    return width > 1 && 2 * workers > threads
               ? parallel_for(ctx, (Progress){"Multiplying", 0, 1}, workers, multiply_share,
                              &(Sharing){products, width, workers})
               : multiply_share(ctx, &(Sharing){products, width, 1}, 0);
}
