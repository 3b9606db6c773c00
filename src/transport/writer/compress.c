/* Stores each tile of a stage at the lowest rank that a PSNR allows. */
#include "transport/writer/stage_write.h"

#include "transport/compress/audit.h"
#include "transport/compress/rank_solver.h"
#include "transport/writer/stage_file.h"

typedef struct {
    const StageTransport *T;
    const LowRank *fits;
} Compressed;

static bool compressed_entry(Context *ctx, void *source, size_t k, TileArrayId id, Bytes *entry) {
    (void)ctx;
    const Compressed *c = source;
    Bytes fitted[3];
    low_rank_entries(&c->fits[k], c->T->setup.lights, fitted);
    *entry = TILE_ARRAYS[id].part == PART_COMPRESSED ? fitted[id - ARRAY_COMPONENTS]
                                                     : stage_tile_entry(c->T, k, id);
    return true;
}

bool stage_compress(Context *ctx, const StageTransport *T, double psnr, bool dome_only,
                    const char *path) {
    const size_t count = T->stored_count, lights = T->setup.lights;
    const Size size = T->setup.camera.size;
    SCOPED_MEMORY Planes *exact = allocate(ctx, count, sizeof(Planes));
    SCOPED_MEMORY float *normalisation = allocate(ctx, lights + 1, sizeof(float));
    SCOPED(writer_discard) Writer file = {0};
    if (!exact || !normalisation || !writer_open(ctx, path, &file))
        return false;
    for (size_t k = 0; k < count; k++)
        exact[k] = tile_planes(T, k);
    SCOPED(solver_free)
    RankSolver solver = {exact, count, lights, normalisation, psnr, (double)pixel_count(size),
                         &file};
    if (!find_normalisation(ctx, &(WhiteSource){exact, count, lights, size}, normalisation) ||
        !solve_ranks(ctx, &solver, (Progress){"Compressing", 0, 1}))
        return false;

    StageSetup kept = T->setup;
    if (dome_only)
        kept.scene = (Bytes){0}, kept.has_subsurface = kept.has_fine = false;
    const StageContents contents = {.setup = &kept,
                                    .parts = PART_COMPRESSED | parts_of_setup(&kept),
                                    .stored_count = count,
                                    .tile_ids = T->tile_ids,
                                    .entry = compressed_entry,
                                    .source = &(Compressed){T, solver.tiles},
                                    .light_scales = normalisation,
                                    .psnr = psnr};
    return stage_file_finish(ctx, &file, &contents);
}
