/* Products of a projector's T with one vector, or with a bundle of them at a time. */
#include "transport/projector/projector.h"

#include "base/jobs/parallel.h"
#include "transport/kernels/kernels.h"

/* A term's last step. If that is by rows, it waits until its part of the result is wanted, so that
 * the sums stay in the cache. */
typedef struct {
    const Matrix *matrix; /* NULL if the step has been taken. */
    Rgb *input;           /* NULL for x itself. */
} LastStep;

/* Declare it SCOPED(bundle_free). */
typedef struct {
    const Products *job;
    size_t width;
    size_t first, count; /* The job's vectors that it holds. */
    Rgb *x;
    Rgb *scattered; /* The sum of the terms that have been finished, or NULL. */
    LastStep last[MAX_TERMS];
} Bundle;

static void bundle_free(Bundle *bundle) {
    free(bundle->x);
    free(bundle->scattered);
    for (size_t t = 0; t < MAX_TERMS; t++)
        free(bundle->last[t].input);
}

static size_t length_of_x(const Products *job) {
    return pixel_count(job->transpose ? job->T->camera.size : job->T->projector.size);
}

static size_t length_of_y(const Products *job) {
    return pixel_count(job->transpose ? job->T->projector.size : job->T->camera.size);
}

enum { STRIPE = 512, STRIPES_IN_STEP = 16, STEP = STRIPE * STRIPES_IN_STEP }; /* In pixels. */

HOT_LOOP(bool, take_x, (Context * ctx, void *own, size_t step), ctx, own, step) {
    (void)ctx;
    const Bundle bundle = *(const Bundle *)own;
    const Products job = *bundle.job;
    const size_t length = length_of_x(&job), end = min_size((step + 1) * STEP, length);
    for (size_t first = step * STEP; first < end; first += STRIPE / 4)
        for (size_t v = 0; v < bundle.width; v++) {
            const size_t start = (bundle.first + min_size(v, bundle.count - 1)) * length;
            for (size_t i = first; i < min_size(first + STRIPE / 4, end); i++)
                bundle.x[i * bundle.width + v] =
                    job.x ? job.gain * load3(job.x + (start + i) * job.stride) : splat3(job.gain);
        }
    return true;
}

/* A B C x from the right, or C' B' A' x. */
static bool start_term(Context *ctx, const Term *term, Bundle *bundle, LastStep *last) {
    const bool transpose = bundle->job->transpose;
    release_memory(&last->input);
    for (size_t step = 0; step < term->count; step++) {
        const Factor *factor = &term->factors[transpose ? step : term->count - 1 - step];
        const Matrix *M = &factor->matrix;
        const bool flipped = factor->transposed != transpose, is_last = step + 1 == term->count;
        if (is_last && !flipped) {
            last->matrix = M;
            break;
        }
        SCOPED_MEMORY Rgb *sums =
            is_last && bundle->scattered
                ? TAKE(bundle->scattered)
                : vectors_new(ctx, flipped ? M->columns : M->rows, bundle->width);
        if (!sums || !matrix_multiply_add(ctx, M, flipped, bundle->width,
                                          step ? last->input : bundle->x, sums))
            return false;
        release_memory(&last->input);
        *(is_last ? &bundle->scattered : &last->input) = TAKE(sums);
    }
    return true;
}

HOT_LOOP(bool, finish_terms, (Context * ctx, void *own, size_t step), ctx, own, step) {
    (void)ctx;
    const Bundle bundle = *(const Bundle *)own;
    const size_t length = length_of_y(bundle.job), end = min_size((step + 1) * STEP, length);
    _Alignas(CACHE_LINE) Rgb sums[STRIPE * BUNDLE];
    for (size_t first = step * STEP; first < end; first += STRIPE) {
        const size_t count = min_size(STRIPE, end - first),
                     bytes = count * bundle.width * sizeof(Rgb);
        if (bundle.scattered) {
            memcpy(sums, bundle.scattered + first * bundle.width, bytes);
            memset(bundle.scattered + first * bundle.width, 0, bytes);
        } else {
            memset(sums, 0, bytes);
        }
        for (const LastStep *last = bundle.last; last < bundle.last + MAX_TERMS; last++)
            if (last->matrix)
                matrix_multiply_rows(last->matrix, first, count, bundle.width,
                                     last->input ? last->input : bundle.x, sums);
        for (size_t v = 0; v < bundle.count; v++) {
            float *y = bundle.job->y + 3 * ((bundle.first + v) * length + first);
            for (size_t j = 0; j + 1 < count; j++) /* The next pixel covers the fourth float. */
                memcpy(y + 3 * j, &sums[j * bundle.width + v], sizeof(Rgb));
            store3(y + 3 * (count - 1), sums[(count - 1) * bundle.width + v]);
        }
    }
    return true;
}

static bool multiply_bundle(Context *ctx, Bundle *bundle) {
    const Products *job = bundle->job;
    if (!parallel_for(ctx, NO_PROGRESS, divide_up(length_of_x(job), STEP), take_x, bundle))
        return false;
    for (size_t t = 0; t < job->T->term_count; t++)
        if (!start_term(ctx, &job->T->terms[t], bundle, &bundle->last[t]))
            return false;
    return parallel_for(ctx, NO_PROGRESS, divide_up(length_of_y(job), STEP), finish_terms, bundle);
}

typedef struct {
    const Products *job;
    size_t width, workers;
} Sharing;

/* Each worker keeps its memory from one bundle to the next. */
static bool multiply_share(Context *ctx, void *own, size_t worker) {
    const Sharing *sharing = own;
    const size_t width = sharing->width, count = sharing->job->count;
    SCOPED(bundle_free)
    Bundle bundle = {sharing->job, width,
                     .x = allocate_lines(ctx, length_of_x(sharing->job) * width * sizeof(Rgb))};
    bool ok = bundle.x != NULL;
    for (size_t first = worker * width; ok && first < count; first += sharing->workers * width) {
        bundle.first = first, bundle.count = min_size(count - first, width);
        ok = keep_going(ctx) && multiply_bundle(ctx, &bundle);
    }
    return ok;
}

/* Threads take whole bundles if there are enough, and otherwise share each one. */
bool multiply_all(Context *ctx, const Products *products) {
    const size_t width = products->count < BUNDLE / 2 ? 1 : BUNDLE, threads = thread_count(ctx);
    return width > 1 && divide_up(products->count, width) >= threads
               ? parallel_for(ctx, (Progress){"Multiplying", 0, 1}, threads, multiply_share,
                              &(Sharing){products, width, threads})
               : multiply_share(ctx, &(Sharing){products, width, 1}, 0);
}
