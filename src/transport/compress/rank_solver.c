#include "transport/compress/rank_solver.h"

enum { BATCH_TILES = 256 };

/* After the free sweeps multipliers only rise, and each sweep allows twice the top-up. */
enum { LEAST_SWEEPS = 4, FREE_SWEEPS = 8, MOST_SWEEPS = 16 };

/* Shares of the budget: what the multipliers aim for, and what no light may exceed. */
static const double AIM = 0.92, ENOUGH = 0.99;

/* The share of the rank that topping up may add. */
static const double TOP_UP_SHARE = 0.02;

static const double HIGHEST_PSNR = 70;

bool check_psnr(Context *ctx, double psnr) {
    return (psnr >= 0 && psnr <= HIGHEST_PSNR) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the PSNR must be above 0 and at most %g dB",
                HIGHEST_PSNR);
}

void solver_free(RankSolver *s) {
    for (size_t k = 0; s->tiles && k < s->count; k++)
        low_rank_free(&s->tiles[k]);
    free(s->tiles);
    free(s->lambdas);
    free(s->errors);
}

typedef struct {
    RankSolver *solver;
    double budget;
    ErrorMetric metric;
    size_t first;   /* The tile that starts the batch. */
    Output scratch; /* With a file, the planes wait here. */
} Search;

static void search_free(Search *search) { output_discard(&search->scratch); }

static void sum_errors(RankSolver *s) {
    memset(s->errors, 0, (s->lights + 1) * sizeof(double));
    for (size_t k = 0; k < s->count; k++)
        for (size_t light = 0; light <= s->lights; light++)
            s->errors[light] += s->tiles[k].errors[light];
}

static bool refit_tile(Context *ctx, void *job, size_t step) {
    const Search *search = job;
    const size_t k = search->first + step;
    return low_rank_refit(ctx, search->solver->exact[k], &search->metric,
                          &search->solver->tiles[k]);
}

static bool run_pass(Context *ctx, Search *search, bool keep_planes, Progress progress) {
    RankSolver *s = search->solver;
    for (size_t first = 0; first < s->count; first += BATCH_TILES) {
        const size_t end = min_size(first + BATCH_TILES, s->count);
        search->first = first;
        if (!parallel_for(ctx,
                          progress_part(progress, (double)first / (double)s->count,
                                        (double)end / (double)s->count),
                          end - first, refit_tile, search))
            return false;
        for (LowRank *tile = s->tiles + first; s->file && tile < s->tiles + end; tile++) {
            if (keep_planes &&
                !output_write(ctx, &search->scratch, tile->planes, tile->rank * TILE_VALUES))
                return false;
            release_memory(&tile->planes);
        }
    }
    sum_errors(s);
    return !s->file || output_seek(ctx, &search->scratch, 0);
}

static void adjust_multipliers(RankSolver *s, double budget, bool only_up) {
    const double aim = AIM * budget, for_sky = s->errors[s->lights] / aim;
    for (size_t light = 0; light < s->lights; light++) {
        const double excess = fmax(s->errors[light] / aim, for_sky > 1 ? for_sky : 0);
        s->lambdas[light] *= (float)multiplier_step(fmax(excess, only_up ? 1 : 0));
    }
}

static size_t total_rank(const RankSolver *s) {
    size_t rank = 0;
    for (size_t k = 0; k < s->count; k++)
        rank += s->tiles[k].rank;
    return rank;
}

/* With a file, the planes move to it from the scratch file, in place of any there. */
static bool top_up_all(Context *ctx, const Search *search) {
    RankSolver *s = search->solver;
    SCOPED(top_up_free) TopUp top_up = {&search->metric, ENOUGH * search->budget, s->errors};
    if (!top_up_plan(ctx, s->tiles, s->count, s->lights, &top_up) ||
        (s->file && !writer_rewind(ctx, s->file)))
        return false;
    for (size_t k = 0, offset = 0; k < s->count; k++) {
        LowRank *tile = &s->tiles[k];
        const size_t bytes = tile->rank * TILE_VALUES;
        if (s->file && !(reallocate(ctx, &tile->planes, bytes, 1) &&
                         output_read_back(ctx, &search->scratch, offset, tile->planes, bytes)))
            return false;
        if (!top_up_tile(ctx, &top_up, s->exact[k], tile))
            return false;
        if (!s->file)
            continue;
        if (!writer_append(ctx, s->file, tile->planes, tile->rank * TILE_VALUES))
            return false;
        release_memory(&tile->planes);
        offset += bytes;
    }
    return true;
}

static bool all_within_budget(const RankSolver *s, double budget) {
    for (size_t light = 0; light <= s->lights; light++)
        if (!(s->errors[light] <= ENOUGH * budget))
            return false;
    return true;
}

bool solve_ranks(Context *ctx, RankSolver *s, Progress progress) {
    s->tiles = allocate(ctx, s->count, sizeof(LowRank));
    s->lambdas = allocate(ctx, s->lights, sizeof(float));
    s->errors = allocate(ctx, s->lights + 1, sizeof(double));
    const double budget = error_budget(s->pixels, s->psnr);
    SCOPED(search_free)
    Search search = {s, budget, {s->normalisation, s->lambdas, s->normalisation[s->lights]}};
    if (!s->tiles || !s->lambdas || !s->errors ||
        (s->file && !output_open_scratch(ctx, s->file->output.path, &search.scratch)))
        return false;

    for (size_t light = 0; light < s->lights; light++)
        s->lambdas[light] = (float)first_multiplier(s->lights, budget / (double)s->count);
    for (int sweep = 1; sweep <= MOST_SWEEPS; sweep++) {
        if (!run_pass(ctx, &search, sweep >= LEAST_SWEEPS,
                      progress_part(progress, 1 - pow(0.6, sweep - 1), 1 - pow(0.6, sweep))))
            return false;
        adjust_multipliers(s, budget, sweep >= FREE_SWEEPS);
        if (sweep < LEAST_SWEEPS)
            continue;
        const double share = ldexp(TOP_UP_SHARE, sweep > FREE_SWEEPS ? sweep - FREE_SWEEPS : 0);
        const double most_rank = (1 + share) * (double)total_rank(s);
        if (!top_up_all(ctx, &search))
            return false;
        if (all_within_budget(s, budget) && (double)total_rank(s) <= most_rank)
            return report_progress(ctx, progress.task, progress.to);
    }
    return fail(
        ctx, LUMAT_ERROR_ARGUMENT,
        "compression cannot reach %g dB for this stage; keep the exact file, or ask for less",
        s->psnr);
}
