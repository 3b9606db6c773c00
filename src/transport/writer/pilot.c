#include "transport/writer/pilot.h"

#include "image/compare.h"
#include "transport/compress/audit.h"
#include "transport/compress/rank_solver.h"

enum { THUMBNAIL_TILES = 144, FITS = 3 };

/* The thumbnail's whites are taken at this many times the usual share of bright values. */
static const double WHITE_DOUBT = 1.5;

/* Each light's error is taken to be this many standard errors above the sample's, and then this
 * many times larger, for what the sample has missed altogether. */
static const double ERROR_DOUBT = 3, UNSEEN_ERROR = 1.3;

/* A light that the sample hardly shows keeps this share of the median multiplier. */
static const double LEAST_MULTIPLIER = 0.5;

static size_t sample_tiles(const Pilot *pilot, size_t lights) {
    return divide_up(pilot->most_bytes, tile_item_bytes(ARRAY_PLANES, lights));
}

Size pilot_thumbnail_size(const Pilot *pilot, const StageSetup *setup) {
    const Size size = setup->camera.size;
    const size_t tiles =
        min_size(THUMBNAIL_TILES,
                 divide_up(pilot->most_bytes, 2 * tile_item_bytes(ARRAY_PLANES, setup->lights)));
    const double scale = fmin(sqrt((double)(tiles * TILE_PIXELS) / (double)pixel_count(size)), 1);
    return (Size){(uint32_t)ceil(scale * size.width), (uint32_t)ceil(scale * size.height)};
}

static bool estimate_normalisation(Context *ctx, Pilot *pilot, const BlockMaker *full,
                                   Progress progress) {
    const size_t lights = full->setup->lights;
    const Size size = pilot_thumbnail_size(pilot, full->setup);
    SCOPED(block_maker_free)
    BlockMaker maker = {&(StageSetup){.camera.size = size, .lights = (uint32_t)lights},
                        block_grid(size, lights), full->fill, pilot->thumbnail};
    SCOPED(sample_free) BlockSample all = {0};
    return block_maker_start(ctx, &maker) &&
           sample_blocks(ctx, &maker, SIZE_MAX / 2, &all, progress) &&
           find_normalisation(
               ctx, &(WhiteSource){all.planes.items, all.planes.count, lights, size, WHITE_DOUBT},
               pilot->normalisation);
}

/* How far over its budget a lighting may be outside the sample, from how the blocks vary. */
static double feared_excess(const RankSolver *solver, const BlockSample *sample, size_t light) {
    const size_t blocks = sample->block_ends.count;
    const double mean = solver->errors[light] / (double)blocks;
    double variance = 0; /* Of their sum. */
    for (size_t block = 0, k = 0; block < blocks; block++) {
        double error = 0;
        for (; k < sample->block_ends.items[block]; k++)
            error += solver->tiles[k].errors[light];
        variance += (error - mean) * (error - mean);
    }
    return UNSEEN_ERROR * (solver->errors[light] + ERROR_DOUBT * sqrt(variance)) /
           error_budget(solver->pixels, solver->psnr);
}

static void choose_multipliers(const RankSolver *solver, const BlockSample *sample,
                               float *lambdas) {
    const size_t lights = solver->lights;
    memcpy(lambdas, solver->lambdas, lights * sizeof(float));
    const double least = LEAST_MULTIPLIER * percentile(lambdas, lights, 0.5);
    const double for_sky = fmax(feared_excess(solver, sample, lights), 1);
    for (size_t light = 0; light < lights; light++) {
        const double excess = fmax(feared_excess(solver, sample, light), for_sky);
        lambdas[light] = (float)fmax(solver->lambdas[light] * multiplier_step(excess), least);
    }
}

typedef struct {
    const RankSolver *solver;
    const BlockSample *sample;
} Repacking;

static bool repack_step(Context *ctx, void *job, size_t k) {
    const Repacking *r = job;
    return repack_tile(ctx, &r->solver->tiles[k], r->solver->normalisation,
                       &r->sample->tiles[r->sample->ids.items[k]]);
}

bool pilot_run(Context *ctx, Pilot *pilot, const BlockMaker *maker, Progress progress) {
    const size_t lights = maker->setup->lights;
    const Size size = maker->grid.picture;
    pilot->grid = maker->grid;
    pilot->normalisation = allocate(ctx, lights + 1, sizeof(float));
    pilot->lambdas = allocate(ctx, lights, sizeof(float));
    SCOPED(sample_free) BlockSample sample = {0};
    if (!pilot->normalisation || !pilot->lambdas ||
        !sample_blocks(ctx, maker, sample_tiles(pilot, lights), &sample,
                       progress_part(progress, 0, 0.7)))
        return false;

    const WhiteSource source = {sample.planes.items, sample.planes.count, lights, size};
    const bool is_whole = sample.pixels == pixel_count(size);
    SCOPED(solver_free)
    RankSolver solver = {source.tiles,         source.count, lights,
                         pilot->normalisation, pilot->psnr,  (double)sample.pixels};
    if (!(is_whole
              ? find_normalisation(ctx, &source, pilot->normalisation)
              : estimate_normalisation(ctx, pilot, maker, progress_part(progress, 0.7, 0.8))) ||
        !solve_ranks(ctx, &solver, progress_part(progress, 0.8, 1)) ||
        !parallel_for(ctx, NO_PROGRESS, source.count, repack_step, &(Repacking){&solver, &sample}))
        return false;
    if (!is_whole)
        choose_multipliers(&solver, &sample, pilot->lambdas);
    pilot->is_sampled = TAKE(sample.has_block);
    pilot->tiles = TAKE(sample.tiles);
    return true;
}

void pilot_free(Pilot *pilot) {
    free(pilot->normalisation);
    free(pilot->lambdas);
    free(pilot->is_sampled);
    free_tiles(pilot->tiles, pilot->grid.picture);
}

static bool compress_tile(Context *ctx, const Pilot *pilot, PackedTile **tile) {
    const Planes exact = packed_planes(*tile);
    const ErrorMetric metric = {pilot->normalisation, pilot->lambdas,
                                pilot->normalisation[exact.count]};
    SCOPED(low_rank_free) LowRank fit = {0};
    for (int pass = 0; pass < FITS; pass++)
        if (!low_rank_refit(ctx, exact, &metric, &fit))
            return false;
    return repack_tile(ctx, &fit, pilot->normalisation, tile);
}

bool pilot_take_block(Context *ctx, const Pilot *pilot, const BlockMaker *maker, size_t block,
                      PackedTile **tiles) {
    if (!pilot->is_sampled[block] && !make_block(ctx, maker, block, tiles))
        return false;
    uint32_t ids[MAX_BLOCK_TILES];
    for (size_t k = 0, count = block_tiles(pilot->grid, block, ids); k < count; k++) {
        PackedTile **tile = &tiles[ids[k]];
        if (pilot->is_sampled[block])
            *tile = TAKE(pilot->tiles[ids[k]]);
        else if (*tile && !compress_tile(ctx, pilot, tile))
            return false;
    }
    return true;
}
