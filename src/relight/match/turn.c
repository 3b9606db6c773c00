/* A known environment's turn and colour. At each turn the best colour has a closed form, so only
 * the turn is searched: all round on a coarse dome, and then closely on the whole of A. */
#include "relight/match/solve.h"

enum { TURNS = 72, TRIED_CLOSELY = 2 };

static const double STEP = 360.0 / TURNS;

typedef struct {
    double degrees;
    float explained;
    Rgb gain;
} Turn;

typedef struct {
    const LightResponse *A;
    const SkyCells *cells;
    const float *wanted;
    Turn *turns; /* Each step fills in one of these, from its degrees. */
} Turning;

static bool try_turn(Context *ctx, void *own_job, size_t k) {
    const Turning *job = own_job;
    Turn *turn = &job->turns[k];
    SCOPED_MEMORY float *column = new_columns(ctx, job->A, 1);
    if (!column || !cells_column(ctx, job->A, job->cells, turn->degrees, column))
        return false;
    turn->gain = nearest_factor(job->A, column, job->wanted);

    /* It is counted down from 0, which keeps its digits near the best. */
    SCOPED_MEMORY float *residual = new_columns(ctx, job->A, 1);
    if (!residual)
        return false;
    add_column(job->A, residual, WHITE, job->wanted),
        add_column(job->A, residual, -turn->gain, column);
    turn->explained = -sum3(column_product(job->A, residual, residual));
    return true;
}

/* It moves to the better side, in steps that halve. */
static bool refine_turn(Context *ctx, Turning job, Turn *best) {
    job.turns = best;
    if (!try_turn(ctx, &job, 0))
        return false;
    for (int n = 0; n < 7; n++) {
        const double step = STEP / (1 << n);
        Turn sides[] = {{best->degrees - step}, {best->degrees + step}};
        job.turns = sides;
        if (!parallel_for(ctx, NO_PROGRESS, 2, try_turn, &job))
            return false;
        for (size_t k = 0; k < 2; k++)
            *best = sides[k].explained > best->explained ? sides[k] : *best;
    }
    return true;
}

static bool find_turn(Context *ctx, const LightResponse *coarse, Turning job, Turn *best) {
    Turn turns[TURNS];
    for (size_t k = 0; k < TURNS; k++)
        turns[k].degrees = (double)k * STEP;
    if (!parallel_for(ctx, NO_PROGRESS, TURNS, try_turn,
                      &(Turning){coarse, job.cells, job.wanted, turns}))
        return false;
    best->explained = -INFINITY;
    for (int n = 0; n < TRIED_CLOSELY; n++) {
        size_t peak = 0;
        for (size_t k = 0; k < TURNS; k++)
            peak = turns[k].explained > turns[peak].explained ? k : peak;
        Turn turn = turns[peak];
        if (turn.explained < 3 * best->explained - 0.02f)
            break;
        if (!refine_turn(ctx, job, &turn))
            return false;
        *best = turn.explained > best->explained ? turn : *best;
        for (size_t k = TURNS - 3; k <= TURNS + 3; k++)
            turns[(peak + k) % TURNS].explained = -INFINITY;
    }
    return true;
}

/* Lamps are sought in what the environment cannot explain, and then the turn in what they leave. */
static bool add_lamps(Context *ctx, const LightProblem *problem, const LightResponse *coarse,
                      const SkyCells *cells, Turn *turn, LampSearch *search, float *predicted) {
    const LightResponse *A = problem->A;
    SCOPED_MEMORY float *rest = new_columns(ctx, A, 1);
    for (int round = 0; rest && round < 4; round++) {
        SCOPED(light_fit_free) LightFit fit = {0};
        lamp_search_free(search), *search = (LampSearch){0};
        if (!cells_column(ctx, A, cells, turn->degrees, rest) ||
            !lamp_search_new(ctx, A, rest, 1, search) ||
            !find_lamps(ctx, search, coarse, problem->wanted, problem->new_lamps) ||
            !light_fit_new(ctx, A, 1 + search->count, &fit))
            return false;
        const Rgb unit = max3(turn->gain, splat3(1e-3f * largest(turn->gain) + 1e-20f));
        set_unknown(&fit, 0, (Unknown){BLACK, 1, 0.05f}, rest, unit, WHITE);
        if (!fit_with_lamps(ctx, problem, search, mean_radiance(coarse, problem->wanted),
                            (Priors){0}, &fit))
            return false;
        turn->gain = unit * strength_of(&fit, 0);
        if (round == 3) {
            add_fitted(&fit, fit.count, 1, predicted);
            return true;
        }
        memcpy(rest, problem->wanted, column_floats(A) * sizeof(float));
        add_fitted(&fit, fit.count, -1, rest), add_fitted(&fit, 1, 1, rest);
        if (!find_turn(ctx, coarse, (Turning){A, cells, rest}, turn))
            return false;
    }
    return false;
}

bool solve_for_turn(Context *ctx, const LightProblem *problem, FoundLight *found,
                    float *predicted) {
    const LightResponse *A = problem->A;
    SCOPED(sky_cells_free) SkyCells cells = {0};
    SCOPED(light_response_free) LightResponse coarse = {0};
    SCOPED(lamp_search_free) LampSearch search = {0};
    SCOPED_MEMORY float *column = new_columns(ctx, A, 1);
    Turn turn;
    if (!column || !environment_cells(ctx, &problem->start->environment, &cells) ||
        !coarse_response(ctx, A, DEFAULT_LIGHTS, &coarse) ||
        !find_turn(ctx, &coarse, (Turning){A, &cells, problem->wanted}, &turn) ||
        !(problem->new_lamps > 0
              ? add_lamps(ctx, problem, &coarse, &cells, &turn, &search, predicted)
              : cells_column(ctx, A, &cells, turn.degrees, column)))
        return false;
    add_column(A, predicted, turn.gain, column);
    keep_gain(turn.gain, found);

    /* The start is turned by its heading, and by any shot that it is in. */
    found->value.rotate = round(100 * remainder(turn.degrees - problem->start->rotate, 360)) / 100;
    return keep_lamps(ctx, &search, turn.degrees, found);
}
