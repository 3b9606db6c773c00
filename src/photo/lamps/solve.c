#include "photo/lamps/solve.h"

#include "base/math/cholesky.h"
#include "image/compare.h"

enum { MOST_UNKNOWNS = MOST_FITTED + SHARED_UNKNOWNS };

/* What is expected before any photograph is seen. Heights are in widths. */
static const float HEIGHT_SPREAD = 0.2f, LIFT_SPREAD = 0.15f, FRESNEL_SPREAD = 0.4f;

/* A model errs alike in many pixels, so they do not average its error away. A lamp is taken to be
 * measured to this share of one pixel's error, and a height as if by this many times fewer lamps.
 */
static const float SHARED_ERROR = 0.05f, HEIGHT_CAUTION = 10;

static const float MOST_CLOSENESS = 1.1f, CONVERGED = 0.002f;

/* Where the model suits the subject poorly, steps may lead uphill. They end at this much. */
static const float ASTRAY = 1.1f;

LampTile *lamp_tile(Context *ctx, const LampProblem *problem, const LampFit *fit, size_t tile) {
    const Nearness *nearness = &fit->nearness;
    LampTile *made = allocate_lines(ctx, sizeof(LampTile) + problem->count * sizeof(Plane));
    if (!made)
        return NULL;
    made->shading = near_shading(nearness, problem->directions, problem->count, made->places);
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        const Vec2 point = field_point(problem->samples->field, sample_place(tile, i));
        const Vec3 offset = {point.x, point.y, nearness->heights[tile][i]},
                   place = nearness->closeness * offset + (Vec3){0, 0, nearness->lift};
        for (size_t c = 0; c < 3; c++)
            made->offsets[c * TILE_PIXELS + i] = offset[c],
                                            made->places[c * TILE_PIXELS + i] = place[c];
    }
    for (size_t i = 0; i < problem->count; i++)
        undo_falloff(&made->shading, nearness->lift, problem->fitted[i]->direction,
                     splat3(expf(-fit->logs[i])), problem->fitted[i]->tiles[tile],
                     made->photographs[i]);
    return made;
}

/* The normal equations of one tile, or of all. The shared unknowns follow the lamps' own. */
typedef struct {
    double A[MOST_UNKNOWNS * MOST_UNKNOWNS], b[MOST_UNKNOWNS];
    double weight; /* The sum of the lamps' diagonal, before any is projected out. */
    PixelEvidence pixels;
} Equations;

typedef struct {
    const LampProblem *problem;
    const LampFit *fit;
    Equations tiles[SAMPLE_TILES];
} Round;

HOT_LOOP(void, add_evidence, (const Evidence *evidence, size_t count, Equations *e), evidence,
         count, e) {
    const size_t n = count + SHARED_UNKNOWNS;
    for (size_t i = 0; i < count; i++) {
        const Evidence *own = &evidence[i];
        const double diagonal = inner_product(own->model, own->model, TILE_PIXELS);
        for (size_t j = 0; j <= i; j++)
            e->A[i * n + j] =
                -inner_product(own->absorbed, evidence[j].absorbed, COUNT_OF(own->absorbed));
        e->A[i * n + i] += diagonal, e->weight += diagonal;
        e->b[i] = inner_product(own->model, own->residual, TILE_PIXELS);
        for (size_t k = 0; k < SHARED_UNKNOWNS; k++) {
            double *row = e->A + (count + k) * n;
            row[i] = inner_product(own->slopes[k], own->model, TILE_PIXELS);
            for (size_t other = 0; other <= k; other++)
                row[count + other] +=
                    inner_product(own->slopes[k], own->slopes[other], TILE_PIXELS);
            e->b[count + k] += inner_product(own->slopes[k], own->residual, TILE_PIXELS);
        }
    }
}

static bool examine_tile(Context *ctx, void *job, size_t index) {
    Round *round = job;
    const LampProblem *problem = round->problem;
    Equations *e = &round->tiles[index];
    memset(e, 0, sizeof *e);
    SCOPED_MEMORY LampTile *tile = lamp_tile(ctx, problem, round->fit, index);
    SCOPED_MEMORY Evidence *evidence = allocate_lines(ctx, problem->count * sizeof(Evidence));
    if (!tile || !evidence)
        return false;
    for (size_t i = 0; i < problem->count; i++)
        for (size_t k = 0; k < TILE_PIXELS; k++)
            evidence[i].trust[k] =
                is_clipped(problem->fitted[i], index, k) ? 0 : problem->trust[index][k];
    if (!FOR_ISA(tile->shading.isa, find_evidence)(ctx, tile, round->fit->nearness.lift, evidence,
                                                   &e->pixels))
        return false;
    if (index != HELD_OUT_TILE)
        add_evidence(evidence, problem->count, e);
    return true;
}

/* A mean over the pixels, with the weights that they have in the equations. */
static float typical_error(const Round *round) {
    double sum = 0, total = 1e-30;
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++)
        for (size_t k = 0; k < TILE_PIXELS; k++) {
            const float error = round->tiles[tile].pixels.error[k];
            sum += round->problem->trust[tile][k] / error;
            total += round->problem->trust[tile][k] / square(error);
        }
    return (float)(sum / total);
}

/* An unknown with no spread stays as it is. */
static void add_prior(Equations *e, size_t n, size_t k, float value, float spread) {
    if (spread > 0) {
        e->A[k * n + k] += 1 / square(spread), e->b[k] -= value / square(spread);
        return;
    }
    for (size_t j = 0; j < n; j++)
        e->A[k * n + j] = e->A[j * n + k] = j == k;
    e->b[k] = 0;
}

static float spread_of(const float *logs, size_t count, float least) {
    return sqrtf(inner_product(logs, logs, count) / (float)count + square(least));
}

/* Leaves the step in the first tile's b. */
static void find_step(Round *round, LampUnknowns unknowns, float misfit) {
    const size_t count = round->problem->count, n = count + SHARED_UNKNOWNS;
    const Nearness *nearness = &round->fit->nearness;
    Equations *e = round->tiles;
    double weight = 1e-30;
    for (const Equations *own = e; own < e + SAMPLE_TILES; own++)
        weight += own->weight;
    const double scale = (double)count / weight / square(SHARED_ERROR * misfit + 1e-4f);
    for (size_t k = 0; k < n * n + n; k++) {
        double sum = 0;
        for (const Equations *own = e; own < e + SAMPLE_TILES; own++)
            sum += k < n ? own->b[k] : own->A[k - n];
        *(k < n ? &e->b[k] : &e->A[k - n]) = scale * sum;
    }
    const float spread = unknowns.strengths ? spread_of(round->fit->logs, count, misfit / 2) : 0;
    for (size_t i = 0; i < count; i++)
        add_prior(e, n, i, round->fit->logs[i], spread);
    add_prior(e, n, count + CLOSENESS, 0, unknowns.distance ? 1 : 0);
    add_prior(e, n, count + LIFT, nearness->lift, LIFT_SPREAD * fabsf(nearness->closeness));
    add_prior(e, n, count + FRESNEL, nearness->fresnel, FRESNEL_SPREAD);
    cholesky_factor(e->A, n);
    cholesky_solve(e->A, n, e->b);
}

/* Their mean stays 0, since the lift stands for it. */
static void step_heights(const Round *round, Nearness *nearness) {
    const float prior = HEIGHT_CAUTION / square(HEIGHT_SPREAD), closeness = nearness->closeness;
    float sum = 0, total = 1e-20f;
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++)
        for (size_t k = 0; k < TILE_PIXELS; k++) {
            const PixelEvidence *e = &round->tiles[tile].pixels;
            float *height = &nearness->heights[tile][k];
            const float step =
                (closeness * e->b[k] - prior * *height) / (square(closeness) * e->A[k] + prior);
            *height = clamp_f(*height + clamp_f(step, -0.1f, 0.1f), -0.4f, 0.4f);
            sum += round->problem->trust[tile][k] * *height,
                total += round->problem->trust[tile][k];
        }
    for (size_t k = 0; k < (size_t)SAMPLE_TILES * TILE_PIXELS; k++)
        nearness->heights[k / TILE_PIXELS][k % TILE_PIXELS] -= sum / total;
}

/* Returns the size of the step. */
static float take_step(const Round *round, LampFit *fit) {
    const size_t count = round->problem->count;
    const double *step = round->tiles->b, *shared = step + count;
    Nearness *nearness = &fit->nearness;
    float squares = 0;
    for (size_t i = 0; i < count; i++) {
        const float change = logf(1 + clamp_f((float)step[i], -0.6f, 1.5f));
        fit->logs[i] = clamp_f(fit->logs[i] + change, -6, 6), squares += square(change);
    }
    if (nearness->closeness != 0)
        step_heights(round, nearness);
    nearness->closeness =
        clamp_f(nearness->closeness + clamp_f((float)shared[CLOSENESS], -0.4f, 0.4f), -0.1f,
                MOST_CLOSENESS);
    nearness->lift =
        clamp_f(nearness->lift + clamp_f((float)shared[LIFT], -0.1f, 0.1f), -0.35f, 0.35f);
    nearness->fresnel = clamp_f(nearness->fresnel + (float)shared[FRESNEL], 0, 1);
    return sqrtf(squares / (float)count + square((float)shared[CLOSENESS]) +
                 square((float)shared[LIFT]));
}

bool solve_lamps(Context *ctx, const LampProblem *problem, LampUnknowns unknowns, int steps,
                 LampFit *fit) {
    SCOPED_MEMORY Round *round = allocate_lines(ctx, sizeof(Round));
    if (!round)
        return false;
    round->problem = problem, round->fit = fit;
    LampFit best = *fit;
    best.misfit = INFINITY;
    for (float size = INFINITY; steps > 0 && size > CONVERGED + fit->misfit / 10; steps--) {
        if (!parallel_for(ctx, NO_PROGRESS, SAMPLE_TILES, examine_tile, round))
            return false;
        fit->misfit = typical_error(round);
        if (fit->misfit > ASTRAY * best.misfit) {
            *fit = best;
            break;
        }
        best = fit->misfit < best.misfit ? *fit : best;
        find_step(round, unknowns, fit->misfit);
        size = take_step(round, fit);
    }
    return true;
}
