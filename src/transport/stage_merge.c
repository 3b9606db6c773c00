#include "transport/stage_merge.h"

#include "transport/stage_write.h"

bool stage_merge(Context *ctx, const Parts *parts, const char *path) {
    if (parts->count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "there are no shards to merge");
    SCOPED_MEMORY StageTransport *stages = allocate(ctx, parts->count, sizeof(StageTransport));
    SCOPED_MEMORY size_t *next = allocate(ctx, parts->count, sizeof(size_t));
    if (!stages || !next)
        return false;
    for (size_t k = 0; k < parts->count; k++) {
        if (!stage_read(ctx, &parts->files[k], &stages[k]))
            return false;
        if (stages[k].mixes || stages[k].setup.lights != stages[0].setup.lights)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s and %s are shards of different jobs: they differ in their lights",
                        parts->files[k].path, parts->files[0].path);
    }

    SCOPED(stage_writer_discard) StageWriter writer = {0};
    double stored = 0;
    for (size_t k = 0; k < parts->count; k++)
        stored += (double)stages[k].stored_count;
    if (!stage_writer_open(ctx, path, &stages[0].setup, &writer) ||
        !stage_writer_expect(ctx, &writer, stored))
        return false;
    const size_t tiles = tile_count(stages[0].setup.camera.size);
    for (size_t tile = 0; tile < tiles; tile++) {
        const size_t owner = tile % parts->count;
        const StageTransport *part = &stages[owner];
        if (next[owner] < part->stored_count && part->tile_ids[next[owner]] == tile &&
            !(report_progress(ctx, "Merging", (double)tile / (double)tiles) &&
              stage_writer_copy(ctx, &writer, part, next[owner]++)))
            return false;
    }
    return stage_writer_commit(ctx, &writer);
}
