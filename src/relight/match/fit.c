#include "relight/match/fit.h"

#include "base/math/fista.h"

enum { PANEL = 16, ITERATIONS = 100 };

bool light_fit_new(Context *ctx, const LightResponse *A, size_t capacity, LightFit *fit) {
    const size_t n = divide_up(capacity, PANEL) * PANEL, blocks = divide_up(A->rows, TILE_VALUES);
    *fit = (LightFit){A,
                      0,
                      n,
                      blocks,
                      .unknowns = allocate(ctx, n, sizeof(Unknown)),
                      .columns = allocate_lines(ctx, 3 * blocks * n * sizeof(Plane)),
                      .gram = allocate(ctx, 3 * n * n, sizeof(float)),
                      .x = allocate(ctx, 3 * n, sizeof(float))};
    if (fit->columns)
        memset(fit->columns, 0, 3 * blocks * n * sizeof(Plane));
    return fit->unknowns && fit->columns && fit->gram && fit->x;
}

void light_fit_free(LightFit *fit) {
    free(fit->unknowns);
    free(fit->neighbours.items);
    free(fit->columns);
    free(fit->gram);
    free(fit->x);
}

/* Piece p of a column is block p % blocks of channel p / blocks. */
static float *piece_of(const LightFit *fit, size_t piece, size_t i) {
    return fit->columns + (piece * fit->capacity + i) * TILE_VALUES;
}

static size_t piece_start(const LightFit *fit, size_t piece) {
    return piece / fit->blocks * fit->A->rows + piece % fit->blocks * TILE_VALUES;
}

static size_t piece_rows(const LightFit *fit, size_t piece) {
    return min_size(fit->A->rows - piece % fit->blocks * TILE_VALUES, TILE_VALUES);
}

void set_unknown(LightFit *fit, size_t i, Unknown unknown, const float *column, Rgb unit,
                 Rgb guess) {
    fit->unknowns[i] = unknown;
    fit->count += i == fit->count;
    fit->multiplied = min_size(fit->multiplied, i);
    for (size_t c = 0; c < 3; c++)
        fit->x[c * fit->capacity + i] = guess[c];
    for (size_t piece = 0; piece < 3 * fit->blocks; piece++) {
        memset(piece_of(fit, piece, i), 0, sizeof(Plane));
        add_scaled(piece_of(fit, piece, i), unit[piece / fit->blocks],
                   column + piece_start(fit, piece), piece_rows(fit, piece));
    }
}

bool link_unknowns(Context *ctx, LightFit *fit, size_t first, const Dome *dome) {
    for (size_t k = 0; k < 3 * (size_t)dome->triangle_count; k++) {
        const uint32_t pair[] = {(uint32_t)first + dome->triangles[k],
                                 (uint32_t)first + dome->triangles[k - k % 3 + (k + 1) % 3]};
        if (pair[0] < pair[1] && !LIST_APPEND(ctx, &fit->neighbours, pair, 2))
            return false;
    }
    return true;
}

void add_fitted(const LightFit *fit, size_t end, float factor, float *column) {
    for (size_t piece = 0; piece < 3 * fit->blocks; piece++)
        for (size_t i = 0; i < end; i++)
            add_scaled(column + piece_start(fit, piece),
                       factor * strength_of(fit, i)[piece / fit->blocks], piece_of(fit, piece, i),
                       piece_rows(fit, piece));
}

/* One channel's products of a panel of unknowns with all up to its end. The largest come first. */
static bool multiply_panel(Context *ctx, void *own_fit, size_t step) {
    const LightFit *fit = own_fit;
    const size_t n = fit->capacity, c = step % 3,
                 end = (divide_up(fit->count, PANEL) - step / 3) * PANEL;
    SCOPED_MEMORY float *products = allocate(ctx, 2 * end * PANEL, sizeof(float));
    if (!products)
        return false;
    float *sums = products + end * PANEL, *gram = fit->gram + c * n * n;
    const Kernels kernels = best_kernels();
    for (size_t piece = c * fit->blocks; piece < (c + 1) * fit->blocks; piece++) {
        kernels.inner_products(piece_of(fit, piece, 0), end, piece_of(fit, piece, end - PANEL),
                               PANEL, products, PANEL);
        add_scaled(sums, 1, products, end * PANEL);
    }
    for (size_t i = 0; i < end; i++)
        for (size_t k = 0, j = end - PANEL; k < PANEL; k++, j++)
            gram[i * n + j] = gram[j * n + i] = sums[i * PANEL + k];
    return true;
}

typedef struct {
    const LightFit *fit;
    const float *projected; /* transpose(C) wanted */
    Priors priors;
    const float *freedom; /* floor + x, as the round began. */
} Round;

/* product = Gram x. Sources that are off are not read. */
HOT_LOOP(bool, multiply_gram, (const LightFit *fit, const float *x, float *product), fit, x,
         product) {
    const size_t n = fit->capacity;
    memset(product, 0, 3 * n * sizeof(float));
    for (size_t c = 0; c < 3; c++)
        for (size_t k = c * n; k < (c + 1) * n; k++)
            if (x[k] != 0)
                add_scaled(product + c * n, x[k], fit->gram + k * n, n);
    return true;
}

static Rgb rgb_in(const LightFit *fit, const float *x, size_t i) {
    return (Rgb){x[i], x[fit->capacity + i], x[2 * fit->capacity + i]};
}

static void add_rgb(const LightFit *fit, float *x, size_t i, Rgb value) {
    for (size_t c = 0; c < 3; c++)
        x[c * fit->capacity + i] += value[c];
}

/* With a sign of -1 this adds the priors' gradient. With 1, and no starts, it adds the sizes of
 * their Hessian's elements times x. */
static void add_priors(const Round *round, const float *x, float sign, float *result) {
    const LightFit *fit = round->fit;
    const Unknown *unknowns = fit->unknowns;
    const float from_start = sign < 0;
    for (size_t i = 0; i < fit->count; i++) {
        const Rgb d = rgb_in(fit, x, i) - from_start * unknowns[i].start;
        add_rgb(fit, result, i,
                (round->priors.colour * (d + sign * sum3(d) / 3) + round->priors.pull * d) *
                    (unknowns[i].share / round->freedom[i]));
    }
    for (size_t k = 0; k < fit->neighbours.count; k += 2) {
        const size_t i = fit->neighbours.items[k], j = fit->neighbours.items[k + 1];
        const Rgb d = rgb_in(fit, x, i) + sign * rgb_in(fit, x, j) -
                      from_start * (unknowns[i].start - unknowns[j].start);
        const Rgb force = d * (2 * round->priors.smooth / (round->freedom[i] + round->freedom[j]));
        add_rgb(fit, result, i, force), add_rgb(fit, result, j, sign * force);
    }
}

static bool find_gradient(Context *ctx, const void *own_round, const float *x, float *gradient) {
    (void)ctx;
    const Round *round = own_round;
    multiply_gram(round->fit, x, gradient);
    add_scaled(gradient, -1, round->projected, 3 * round->fit->capacity);
    add_priors(round, x, -1, gradient);
    return true;
}

/* The same with the size of each element. A dome of few lights gives negative ones, and so does a
 * compressed stage. */
HOT_LOOP(bool, bound_gram, (const LightFit *fit, const float *x, float *product), fit, x, product) {
    const size_t n = fit->capacity;
    memset(product, 0, 3 * n * sizeof(float));
    for (size_t k = 0; k < 3 * n; k++) {
        float *sums = product + k / n * n;
        const float *row = fit->gram + k * n, size = x[k];
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            sums[i] += size * fabsf(row[i]);
    }
    return true;
}

static void find_steps(const Round *round, float *sizes, float *steps) {
    const LightFit *fit = round->fit;
    const size_t n = fit->capacity;
    for (size_t k = 0; k < 3 * n; k++)
        sizes[k] = k % n < fit->count ? round->freedom[k % n] : 0;
    bound_gram(fit, sizes, steps);
    add_priors(round, sizes, 1, steps);
    for (size_t k = 0; k < 3 * n; k++)
        steps[k] = steps[k] > 0 ? 0.95f * sizes[k] / steps[k] : 0;
}

/* `scratch` is as long as x. */
static float squared_residual(const Round *round, const float *wanted, float *scratch) {
    const LightFit *fit = round->fit;
    double sum = sum3(column_product(fit->A, wanted, wanted));
    multiply_gram(fit, fit->x, scratch);
    for (size_t k = 0; k < 3 * fit->capacity; k++)
        sum += (double)fit->x[k] * (scratch[k] - 2.0 * round->projected[k]);
    return (float)sum;
}

HOT_LOOP(bool, project_wanted, (const LightFit *fit, const float *wanted, float *projected), fit,
         wanted, projected) {
    for (size_t piece = 0; piece < 3 * fit->blocks; piece++)
        for (size_t i = 0; i < fit->count; i++)
            projected[piece / fit->blocks * fit->capacity + i] += inner_product(
                piece_of(fit, piece, i), wanted + piece_start(fit, piece), piece_rows(fit, piece));
    return true;
}

/* The share of the colour prior that holds. It gives way as the picture shows several colours. */
static float colour_doubt(const Round *round) {
    const LightFit *fit = round->fit;
    const float slight = 0.02f;
    float variance = 0;
    for (size_t i = 0; i < fit->count; i++) {
        const Rgb d = strength_of(fit, i) - fit->unknowns[i].start, chroma = d - sum3(d) / 3;
        variance += dot(chroma, chroma) * fit->unknowns[i].share / round->freedom[i];
    }
    return slight / (slight + variance);
}

bool solve_fit(Context *ctx, LightFit *fit, const float *wanted, Priors priors, int rounds) {
    const size_t values = 3 * fit->capacity;
    SCOPED_MEMORY float *memory = allocate(ctx, 4 * values, sizeof(float));
    if (!memory || !parallel_for(ctx, NO_PROGRESS,
                                 3 * (divide_up(fit->count, PANEL) - fit->multiplied / PANEL),
                                 multiply_panel, fit))
        return false;
    float *projected = memory, *freedom = memory + values, *scratch = freedom + values,
          *steps = scratch + values;
    fit->multiplied = fit->count;
    project_wanted(fit, wanted, projected);
    for (int n = 0; n < rounds; n++) {
        Round round = {fit, projected, priors, freedom};
        if (priors.least_residual > 0) {
            const float residual = max_f(fit->residual, priors.least_residual);
            round.priors = (Priors){priors.smooth * residual, priors.colour * residual,
                                    priors.pull * residual};
        }
        for (size_t i = 0; i < fit->count; i++)
            freedom[i] = fit->unknowns[i].floor + sum3(strength_of(fit, i)) / 3;
        round.priors.colour *= colour_doubt(&round);
        find_steps(&round, scratch, steps);
        if (!fista(ctx,
                   &(BoundedProblem){values, INFINITY, steps, find_gradient, &round, ITERATIONS},
                   fit->x))
            return false;
        fit->residual = squared_residual(&round, wanted, scratch);
    }
    return true;
}
