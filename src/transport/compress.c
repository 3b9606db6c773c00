/* The least total rank for which every light's error is within its budget. Each light has a price
 * on its error, called its care. Trials raise the price of lights that are over budget, and lower
 * that of the others. */
#include "transport/compress.h"

#include "image/compare.h"
#include "transport/low_rank.h"
#include "transport/stage_write.h"

enum {
    BATCH_TILES = 256,
    FREE_TRIALS = 3,
    MOST_TRIALS = 12,
    BINS_PER_OCTAVE = 16,
    BINS = 256 * BINS_PER_OCTAVE
};

/* Trials aim a little below the budget, so that they soon land inside it. */
static const double AIM = 0.9, ENOUGH = 0.99;

typedef struct {
    const StageTransport *T;
    float *whites, *cares;
    Tolerances tolerances;
    double *errors;

    size_t first; /* The batch's first tile. */
    LowRank batch[BATCH_TILES];

    Writer file; /* Open during the last pass only. */
    LIST(Half) mixes;
    LIST(float) scales;
    LIST(uint64_t) starts;
} Compression;

static void compression_free(Compression *c) {
    free(c->whites);
    free(c->cares);
    free(c->errors);
    for (size_t k = 0; k < BATCH_TILES; k++)
        low_rank_free(&c->batch[k]);
    writer_discard(&c->file);
    free(c->mixes.items);
    free(c->scales.items);
    free(c->starts.items);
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
    c->tolerances = (Tolerances){c->whites, c->cares, max_f(white, 1e-30f)};
    return !isnan(white);
}

static bool decompose_tile(Context *ctx, void *job, size_t k) {
    Compression *c = job;
    low_rank_free(&c->batch[k]);
    return low_rank_of_tile(ctx, c->T, c->first + k, &c->tolerances, &c->batch[k]);
}

static bool store_tile(Context *ctx, Compression *c, const LowRank *tile) {
    for (size_t k = 0; k < tile->mixes.count; k++)
        if (!LIST_PUSH(ctx, &c->mixes, tile->mixes.items[k]))
            return false;
    for (size_t k = 0; k < tile->scales.count; k++)
        if (!LIST_PUSH(ctx, &c->scales, tile->scales.items[k]))
            return false;
    return LIST_PUSH(ctx, &c->starts, c->scales.count) &&
           writer_append(ctx, &c->file, tile->planes.items, tile->planes.count);
}

static bool run_pass(Context *ctx, Compression *c, bool storing, Progress progress) {
    const size_t tiles = c->T->stored_count, lights = c->T->setup.lights;
    memset(c->errors, 0, (lights + 1) * sizeof(double));
    for (c->first = 0; c->first < tiles; c->first += BATCH_TILES) {
        const size_t count = min_size(BATCH_TILES, tiles - c->first);
        if (!parallel_for(ctx,
                          progress_part(progress, (double)c->first / (double)tiles,
                                        (double)(c->first + count) / (double)tiles),
                          count, decompose_tile, c))
            return false;
        for (size_t k = 0; k < count; k++) {
            for (size_t light = 0; light <= lights; light++)
                c->errors[light] += c->batch[k].errors[light];
            if (storing && !store_tile(ctx, c, &c->batch[k]))
                return false;
        }
    }
    return true;
}

static double worst_error(const Compression *c) {
    double worst = 0;
    for (size_t light = 0; light <= c->T->setup.lights; light++)
        worst = fmax(c->errors[light], worst);
    return worst;
}

/* A light's squared error falls roughly as its care rises. */
static void adjust_cares(Compression *c, double budget, bool only_up) {
    const size_t lights = c->T->setup.lights;
    const double for_sky = c->errors[lights] / (AIM * budget);
    for (size_t light = 0; light < lights; light++) {
        const double excess = fmax(c->errors[light] / (AIM * budget), for_sky > 1 ? for_sky : 0);
        c->cares[light] *= (float)pow(fmin(fmax(excess, only_up ? 1 : 0.1), 10), 0.7);
    }
}

static bool write_file(Context *ctx, Compression *c, double psnr) {
    const StageTransport *T = c->T;
    const uint64_t rank = c->scales.count, stored = T->stored_count;
    Writer *file = &c->file;
    return writer_end_array(ctx, file, "components",
                            SHAPE(TYPE_I8, rank, 3, TILE_SIDE, TILE_SIDE)) &&
           writer_array(ctx, file, "scales", SHAPE(TYPE_F32, rank), c->scales.items) &&
           writer_array(ctx, file, "mixes", SHAPE(TYPE_F16, rank, mix_stride(T->setup.lights)),
                        c->mixes.items) &&
           writer_array(ctx, file, "light_scales", SHAPE(TYPE_F32, T->setup.lights), c->whites) &&
           writer_array(ctx, file, "rank_starts", SHAPE(TYPE_U64, stored + 1), c->starts.items) &&
           writer_json(ctx, file, "psnr", json_real(psnr)) &&
           stage_finish_file(ctx, file, &T->setup, stored, T->tile_ids, T->entries);
}

bool stage_compress(Context *ctx, const StageTransport *T, double psnr, const char *path) {
    const size_t lights = T->setup.lights;
    SCOPED(compression_free)
    Compression c = {.T = T,
                     .whites = allocate(ctx, lights, sizeof(float)),
                     .cares = allocate(ctx, lights, sizeof(float)),
                     .errors = allocate(ctx, lights + 1, sizeof(double))};
    if (!c.whites || !c.cares || !c.errors || !writer_open(ctx, path, &c.file) ||
        !LIST_PUSH(ctx, &c.starts, 0) || !parallel_for(ctx, NO_PROGRESS, lights, find_white, &c) ||
        !find_sky_white(ctx, &c))
        return false;

    const double budget = 3 * (double)pixel_count(T->setup.camera.size) * pow(10, -psnr / 10);
    for (size_t light = 0; light < lights; light++)
        c.cares[light] = (float)sqrt(4 * (double)T->stored_count / ((double)lights * budget));
    for (int trial = 0;; trial++) {
        const Progress progress = {"Compressing", 1 - pow(0.75, trial), 1 - pow(0.75, trial + 1)};
        if (!run_pass(ctx, &c, false, progress))
            return false;
        if (trial >= FREE_TRIALS && worst_error(&c) <= ENOUGH * budget)
            return run_pass(ctx, &c, true, (Progress){progress.task, progress.to, 1}) &&
                   write_file(ctx, &c, psnr);
        if (trial == MOST_TRIALS)
            return fail(ctx, LUMAT_ERROR_ARGUMENT,
                        "compression cannot reach %g dB for this stage; keep the exact file, or "
                        "ask for less",
                        psnr);
        adjust_cares(&c, budget, trial >= FREE_TRIALS);
    }
}
