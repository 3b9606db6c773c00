/* The least total rank for which every light's error is within its budget.
 *
 * Each light's constraint has a Lagrange multiplier. A pass fits every tile, then raises the
 * multipliers of lights that are over budget, and lowers the others. It ends once so few lights are
 * over that a small top-up brings them in. */
#include "transport/compress.h"

#include "image/compare.h"
#include "transport/stage_file.h"
#include "transport/top_up.h"

enum { BATCH_TILES = 256, BINS_PER_OCTAVE = 16, BINS = 256 * BINS_PER_OCTAVE };

/* After the free passes multipliers only rise, and each pass allows twice the top-up. */
enum { LEAST_PASSES = 4, FREE_PASSES = 8, MOST_PASSES = 16 };

/* Shares of the budget: what the multipliers aim for, and what no light may exceed. */
static const double AIM = 0.92, ENOUGH = 0.99;

/* The share of the rank that topping up may add. */
static const double TOP_UP_SHARE = 0.02;

typedef struct {
    const StageTransport *T;
    double budget; /* Of squared error, for each light. */
    float *whites, *lambdas;
    ErrorMetric metric;

    LowRank *tiles; /* Their planes wait in the scratch file. */
    size_t first;   /* The tile that starts the batch. */
    double *errors; /* Of all tiles: for each light, then for all together. */

    Output scratch;
    Writer file;
} Compression;

static void compression_free(Compression *c) {
    free(c->whites);
    free(c->lambdas);
    for (size_t k = 0; c->tiles && k < c->T->stored_count; k++)
        low_rank_free(&c->tiles[k]);
    free(c->tiles);
    free(c->errors);
    output_discard(&c->scratch);
    writer_discard(&c->file);
}

/* A float's top bits sort it into a histogram with equal steps of the logarithm. */
static bool find_white(Context *ctx, void *job, size_t light) {
    (void)ctx;
    const Compression *c = job;
    const StageTransport *T = c->T;
    uint32_t counts[BINS] = {0}, bits;
    for (size_t at = light; at < T->stored_count * T->setup.lights; at += T->setup.lights)
        for (size_t i = 0; T->scales[at] != 0 && i < TILE_VALUES; i++) {
            const float value =
                fabsf(T->scales[at] * half_to_float(T->planes[at * TILE_VALUES + i]));
            memcpy(&bits, &value, sizeof bits);
            counts[bits >> 19]++;
        }
    uint32_t peak = BINS - 1, bin = BINS - 1;
    while (peak > 0 && counts[peak] == 0)
        peak--;
    for (size_t above = counts[bin];
         bin > 0 && above <= 3 * pixel_count(T->setup.camera.size) / 100;)
        above += counts[--bin];
    bits = (bin > 0 ? bin : peak) << 19;
    memcpy(&c->whites[light], &bits, sizeof bits);
    c->whites[light] = max_f(c->whites[light], 1e-30f);
    return true;
}

static bool find_sky_white(Context *ctx, Compression *c) {
    const size_t values = 3 * (size_t)c->T->setup.lights;
    SCOPED_MEMORY float *ones = allocate(ctx, values, sizeof(float));
    SCOPED_IMAGE Image *picture = image_new(ctx, c->T->setup.camera.size, 3);
    if (!ones || !picture)
        return false;
    for (size_t k = 0; k < values; k++)
        ones[k] = 1;
    const float white = stage_relight(ctx, c->T, ones, &picture, 1, EMPTY_TILES_KEPT)
                            ? image_white(ctx, picture)
                            : NAN;
    c->metric = (ErrorMetric){c->whites, c->lambdas, max_f(white, 1e-30f)};
    return !isnan(white);
}

static void sum_errors(Compression *c) {
    const size_t lights = c->T->setup.lights;
    memset(c->errors, 0, (lights + 1) * sizeof(double));
    for (size_t k = 0; k < c->T->stored_count; k++)
        for (size_t light = 0; light <= lights; light++)
            c->errors[light] += c->tiles[k].errors[light];
}

static bool refit_tile(Context *ctx, void *job, size_t step) {
    Compression *c = job;
    const size_t k = c->first + step;
    return low_rank_refit(ctx, tile_planes(c->T, k), &c->metric, &c->tiles[k]);
}

static bool run_pass(Context *ctx, Compression *c, bool keep_planes, Progress progress) {
    const size_t tiles = c->T->stored_count;
    for (c->first = 0; c->first < tiles; c->first += BATCH_TILES) {
        const size_t count = min_size(BATCH_TILES, tiles - c->first);
        if (!parallel_for(ctx,
                          progress_part(progress, (double)c->first / (double)tiles,
                                        (double)(c->first + count) / (double)tiles),
                          count, refit_tile, c))
            return false;
        for (LowRank *tile = c->tiles + c->first; tile < c->tiles + c->first + count; tile++) {
            if (keep_planes &&
                !output_write(ctx, &c->scratch, tile->planes, tile->rank * TILE_VALUES))
                return false;
            release_memory(&tile->planes);
        }
    }
    sum_errors(c);
    return output_seek(ctx, &c->scratch, 0);
}

static void adjust_multipliers(Compression *c, bool only_up) {
    const size_t lights = c->T->setup.lights;
    const double aim = AIM * c->budget, for_sky = c->errors[lights] / aim;
    for (size_t light = 0; light < lights; light++) {
        const double excess = fmax(c->errors[light] / aim, for_sky > 1 ? for_sky : 0);
        c->lambdas[light] *= (float)multiplier_step(fmax(excess, only_up ? 1 : 0));
    }
}

static size_t total_rank(const Compression *c) {
    size_t rank = 0;
    for (size_t k = 0; k < c->T->stored_count; k++)
        rank += c->tiles[k].rank;
    return rank;
}

/* Moves the planes from the scratch file to the output, in place of any there, and tops them up. */
static bool top_up_and_store(Context *ctx, Compression *c) {
    const StageTransport *T = c->T;
    SCOPED(top_up_free) TopUp top_up = {&c->metric, ENOUGH * c->budget, c->errors};
    if (!top_up_plan(ctx, c->tiles, T->stored_count, T->setup.lights, &top_up) ||
        !writer_rewind(ctx, &c->file))
        return false;
    for (size_t k = 0, offset = 0; k < T->stored_count; k++) {
        LowRank *tile = &c->tiles[k];
        const size_t bytes = tile->rank * TILE_VALUES;
        if (!reallocate(ctx, &tile->planes, bytes, 1) ||
            !output_read_back(ctx, &c->scratch, offset, tile->planes, bytes) ||
            !top_up_tile(ctx, &top_up, tile_planes(T, k), tile) ||
            !writer_append(ctx, &c->file, tile->planes, tile->rank * TILE_VALUES))
            return false;
        release_memory(&tile->planes);
        offset += bytes;
    }
    return true;
}

static bool all_within_budget(const Compression *c) {
    for (size_t light = 0; light <= c->T->setup.lights; light++)
        if (!(c->errors[light] <= ENOUGH * c->budget))
            return false;
    return true;
}

static bool compressed_entry(Context *ctx, void *source, size_t k, TileArrayId id, Bytes *entry) {
    (void)ctx;
    const Compression *c = source;
    Bytes fitted[3];
    low_rank_entries(&c->tiles[k], c->T->setup.lights, fitted);
    *entry = TILE_ARRAYS[id].part == PART_COMPRESSED ? fitted[id - ARRAY_COMPONENTS]
                                                     : stage_tile_entry(c->T, k, id);
    return true;
}

static bool write_file(Context *ctx, Compression *c, double psnr, bool dome_only) {
    const StageTransport *T = c->T;
    const unsigned kept = dome_only ? PART_COMMON : PART_COMMON | PART_BOUNCED;
    const StageContents contents = {.setup = &T->setup,
                                    .parts = PART_COMPRESSED | (T->parts & kept),
                                    .stored_count = T->stored_count,
                                    .tile_ids = T->tile_ids,
                                    .entry = compressed_entry,
                                    .source = c,
                                    .light_scales = c->whites,
                                    .psnr = psnr};
    return stage_file_finish(ctx, &c->file, &contents);
}

bool stage_compress(Context *ctx, const StageTransport *T, double psnr, bool dome_only,
                    const char *path) {
    const size_t lights = T->setup.lights;
    SCOPED(compression_free)
    Compression c = {.T = T,
                     .budget = 3 * (double)pixel_count(T->setup.camera.size) * pow(10, -psnr / 10),
                     .whites = allocate(ctx, lights, sizeof(float)),
                     .lambdas = allocate(ctx, lights, sizeof(float)),
                     .tiles = allocate(ctx, T->stored_count, sizeof(LowRank)),
                     .errors = allocate(ctx, lights + 1, sizeof(double))};
    if (!c.whites || !c.lambdas || !c.tiles || !c.errors || !writer_open(ctx, path, &c.file) ||
        !output_open_scratch(ctx, path, &c.scratch) ||
        !parallel_for(ctx, NO_PROGRESS, lights, find_white, &c) || !find_sky_white(ctx, &c))
        return false;

    for (size_t light = 0; light < lights; light++)
        c.lambdas[light] = (float)first_multiplier(lights, c.budget / (double)T->stored_count);
    for (int pass = 1; pass <= MOST_PASSES; pass++) {
        const Progress progress = {"Compressing", 1 - pow(0.6, pass - 1), 1 - pow(0.6, pass)};
        if (!run_pass(ctx, &c, pass >= LEAST_PASSES, progress))
            return false;
        adjust_multipliers(&c, pass >= FREE_PASSES);
        if (pass < LEAST_PASSES)
            continue;
        const double share = ldexp(TOP_UP_SHARE, pass > FREE_PASSES ? pass - FREE_PASSES : 0);
        const double most_rank = (1 + share) * (double)total_rank(&c);
        if (!top_up_and_store(ctx, &c))
            return false;
        if (all_within_budget(&c) && (double)total_rank(&c) <= most_rank)
            return report_progress(ctx, progress.task, 1) && write_file(ctx, &c, psnr, dome_only);
    }
    return fail(
        ctx, LUMAT_ERROR_ARGUMENT,
        "compression cannot reach %g dB for this stage; keep the exact file, or ask for less",
        psnr);
}
