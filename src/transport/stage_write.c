#include "transport/stage_write.h"

#include "base/resources.h"
#include "base/resumable.h"

enum { BATCH_BYTES = 128 << 20 };

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer) {
    writer->setup = setup;
    return writer_open(ctx, path, &writer->file);
}

bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles) {
    const size_t lights = writer->setup->lights;
    const double held = tiles * (double)tile_held_bytes(lights);
    const char *path = writer->file.output.path;
    return check_memory(ctx, path, held) &&
           check_disk(ctx, path, held + tiles * (double)tile_entry_bytes(ARRAY_PLANES, lights));
}

void stage_writer_discard(StageWriter *writer) {
    journal_close(&writer->journal);
    writer_discard(&writer->file);
    free(writer->tile_ids.items);
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        free(writer->held[id].items);
}

TileEntries stage_writer_entries(const StageWriter *writer) {
    TileEntries entries = {0};
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++)
        entries.arrays[id] = writer->held[id].items;
    return entries;
}

bool stage_writer_hold(Context *ctx, StageWriter *writer, uint32_t tile, TileEntries entries) {
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++)
        if (!LIST_APPEND(ctx, &writer->held[id], entries.arrays[id],
                         tile_entry_bytes(id, writer->setup->lights)))
            return false;
    return LIST_PUSH(ctx, &writer->tile_ids, tile);
}

static bool store_tile(Context *ctx, StageWriter *writer, size_t tile, TileEntries entries) {
    return stage_writer_hold(ctx, writer, (uint32_t)tile, entries) &&
           writer_append(ctx, &writer->file, entries.arrays[ARRAY_PLANES],
                         tile_entry_bytes(ARRAY_PLANES, writer->setup->lights));
}

bool stage_writer_copy(Context *ctx, StageWriter *writer, const StageTransport *T, size_t k) {
    return store_tile(ctx, writer, T->tile_ids[k],
                      tile_entries_after(T->entries, k, T->setup.lights));
}

/* Consecutive tiles in their stored form. */
typedef struct {
    StageWriter *writer;
    TileSource make;
    const void *source;
    char *arrays[TILE_ARRAY_COUNT];
    size_t first; /* The step that makes the first of them. */
} Batch;

static void batch_free(Batch *batch) {
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        free(batch->arrays[id]);
}

static bool make_tile(Context *ctx, void *job, size_t step) {
    const Batch *batch = job;
    const size_t k = step - batch->first;
    const StageSetup *setup = batch->writer->setup;
    if (!shard_owns(&batch->writer->shard, batch->writer->next_tile + k))
        return true;
    SCOPED_MEMORY float *basis = allocate(ctx, setup->lights, TILE_VALUES * sizeof(float));
    Tile tile = {.window = tile_window(setup->camera.size, batch->writer->next_tile + k),
                 .basis = basis};
    if (!basis || !batch->make(ctx, batch->source, &tile))
        return false;
    void *entries[TILE_ARRAY_COUNT];
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        entries[id] = batch->arrays[id] + k * tile_entry_bytes(id, setup->lights);
    for (TileArrayId id = FIRST_HELD_ARRAY; tile.is_empty && id < TILE_ARRAY_COUNT; id++)
        memset(entries[id], 0, tile_entry_bytes(id, setup->lights));
    for (TileArrayId id = 0; !tile.is_empty && id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].pack)
            TILE_ARRAYS[id].pack(&tile, setup->lights, entries);
    return true;
}

static bool is_empty(TileEntries entries, size_t lights) {
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++) {
        const char *bytes = entries.arrays[id];
        for (size_t i = 0, size = tile_entry_bytes(id, lights); i < size; i++)
            if (bytes[i] != 0)
                return false;
    }
    return true;
}

static bool append_batch(Context *ctx, void *owner, size_t count) {
    Batch *batch = owner;
    StageWriter *writer = batch->writer;
    const size_t lights = writer->setup->lights;
    TileEntries entries;
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        entries.arrays[id] = batch->arrays[id];
    for (size_t k = 0; k < count; k++, entries = tile_entries_after(entries, 1, lights)) {
        const size_t tile = writer->next_tile++;
        if (shard_owns(&writer->shard, tile) && !is_empty(entries, lights) &&
            !store_tile(ctx, writer, tile, entries))
            return false;
    }
    batch->first += count;
    return true;
}

static bool save_batches(Context *ctx, void *owner) {
    StageWriter *writer = ((Batch *)owner)->writer;
    return writer->save(ctx, writer);
}

bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, TileSource make,
                      const void *source, Progress progress) {
    const size_t lights = writer->setup->lights;
    const size_t tile_bytes = tile_entry_bytes(ARRAY_PLANES, lights) + tile_held_bytes(lights);
    const size_t capacity =
        min_size(count, BATCH_BYTES / tile_bytes + 2 * (size_t)thread_count(ctx));
    SCOPED(batch_free) Batch batch = {writer, make, source};
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++) {
        batch.arrays[id] = allocate(ctx, capacity, tile_entry_bytes(id, lights));
        if (!batch.arrays[id])
            return false;
    }
    const ResumableLoop loop = {.step = make_tile,
                                .job = &batch,
                                .batch = capacity,
                                .collect = append_batch,
                                .save = writer->save ? save_batches : NULL,
                                .owner = &batch,
                                .pace = &writer->pace};
    return run_resumable(ctx, progress, 0, count, &loop);
}

/* The held arrays that only an exact stage has, or those that every stage has. */
static bool write_held(Context *ctx, Writer *file, TileEntries entries, uint64_t stored,
                       uint64_t lights, bool exact_only) {
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].exact_only == exact_only &&
            !writer_array(ctx, file, TILE_ARRAYS[id].name, tile_array_shape(id, stored, lights),
                          entries.arrays[id]))
            return false;
    return true;
}

bool stage_writer_commit(Context *ctx, StageWriter *writer) {
    const uint64_t stored = writer->tile_ids.count, lights = writer->setup->lights;
    const TileEntries entries = stage_writer_entries(writer);
    Writer *file = &writer->file;
    if (!writer_end_array(ctx, file, TILE_ARRAYS[ARRAY_PLANES].name,
                          tile_array_shape(ARRAY_PLANES, stored, lights)) ||
        !write_held(ctx, file, entries, stored, lights, true) ||
        !shard_write(ctx, file, &writer->shard) ||
        !stage_finish_file(ctx, file, writer->setup, stored, writer->tile_ids.items, entries))
        return false;
    journal_remove(&writer->journal);
    return true;
}

bool stage_finish_file(Context *ctx, Writer *file, const StageSetup *setup, uint64_t stored,
                       const uint32_t *tile_ids, TileEntries entries) {
    return write_held(ctx, file, entries, stored, setup->lights, false) &&
           writer_array(ctx, file, "tile_ids", SHAPE(TYPE_U32, stored), tile_ids) &&
           writer_array(ctx, file, "directions", SHAPE(TYPE_F32, setup->lights, 3),
                        setup->directions) &&
           writer_array(ctx, file, "triangles", SHAPE(TYPE_U32, setup->triangle_count, 3),
                        setup->triangles) &&
           writer_text(ctx, file, "kind", "stage") &&
           pinhole_write(ctx, file, "camera", &setup->camera) &&
           provenance_write(ctx, file, &setup->provenance) && writer_commit(ctx, file);
}
