#include "transport/writer/stage_write.h"

#include "base/os/resources.h"
#include "transport/writer/stage_file.h"

enum { BATCH_BYTES = 128 << 20 };

bool stage_writer_start(Context *ctx, const StageSetup *setup, StageWriter *writer) {
    writer->setup = setup;
    writer->grid =
        (BlockGrid){setup->camera.size, writer->block.width ? writer->block : (Size){1, 1}};
    writer->parts =
        (writer->pilot ? PART_COMPRESSED | PART_AUDIT : PART_EXACT) | parts_of_setup(setup);
    writer->waiting = allocate_tiles(ctx, setup->camera.size);
    return writer->waiting != NULL;
}

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer) {
    return stage_writer_start(ctx, setup, writer) && writer_open(ctx, path, &writer->file) &&
           journal_open_scratch(ctx, path, &writer->journal);
}

/* The ranks are not known yet, so components are not counted. */
bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles) {
    double bytes = 0;
    for (TileArrayId id = 0; id < TILE_ARRAY_COUNT; id++)
        if (TILE_ARRAYS[id].part & writer->parts && !TILE_ARRAYS[id].is_ragged)
            bytes += (double)tile_item_bytes(id, writer->setup->lights);
    const char *path = writer->file.output.path;
    return check_memory(ctx, path, tiles * sizeof(StoredTile)) &&
           check_disk(ctx, path, tiles * bytes + (double)writer->setup->scene.size);
}

void stage_writer_discard(StageWriter *writer) {
    if (!writer->file.output.worth_keeping)
        journal_remove(&writer->journal);
    journal_close(&writer->journal);
    writer_discard(&writer->file);
    free(writer->stored.items);
    free_tiles(writer->waiting, writer->grid.picture);
}

/* Tiles `first` to `end` go to the file, and to one record. `pieces` has room for that. */
static bool store_tiles(Context *ctx, StageWriter *writer, size_t first, size_t end,
                        Bytes *pieces) {
    const TileArrayId streamed = streamed_array(writer->parts);
    TileRecord record = {writer->stored_blocks, true};
    const size_t first_stored = writer->stored.count;
    size_t count = 0, size = 0;
    pieces[count++] = (Bytes){(const uint8_t *)&record, sizeof record};
    for (size_t id = first; id < end; id++) {
        const PackedTile *tile = writer->waiting[id];
        if (!tile)
            continue;
        const Bytes entry = packed_entry(tile, streamed);
        if (!writer_append(ctx, &writer->file, entry.data, entry.size) ||
            !LIST_PUSH(ctx, &writer->stored, (StoredTile){*tile, size}))
            return false;
        const size_t rest = packed_bytes(tile) - sizeof *tile - entry.size;
        pieces[count++] = (Bytes){(const uint8_t *)tile, sizeof *tile};
        pieces[count++] = (Bytes){entry.data + entry.size, rest};
        size += sizeof *tile + rest;
    }
    if (size == 0)
        return true;
    writer->journal.end = writer->stored_end;
    if (!writer_mark(ctx, &writer->file, &record.checksum) ||
        !journal_append(ctx, &writer->journal, pieces, count))
        return false;
    writer->stored_end = writer->journal.end;
    for (size_t k = first_stored; k < writer->stored.count; k++)
        writer->stored.items[k].offset += writer->stored_end - size;
    return true;
}

/* Stores the tiles that wait for no other. */
static bool store_ready(Context *ctx, StageWriter *writer) {
    const size_t first = first_tile_of(writer->grid, writer->stored_blocks);
    writer->stored_blocks = gapless_blocks(writer->grid, writer->next_block);
    const size_t end = first_tile_of(writer->grid, writer->stored_blocks);
    SCOPED_MEMORY Bytes *pieces = allocate(ctx, 1 + 2 * (end - first), sizeof(Bytes));
    if (!pieces || !store_tiles(ctx, writer, first, end, pieces))
        return false;
    for (size_t id = first; id < end; id++)
        release_memory((void *)&writer->waiting[id]);
    return true;
}

typedef struct {
    StageWriter *writer;
    const BlockMaker *maker;
    size_t first; /* The block of step 0. */
} Making;

static bool make_step(Context *ctx, void *job, size_t step) {
    const Making *making = job;
    const StageWriter *writer = making->writer;
    const size_t block = making->first + step;
    if (!shard_owns(&writer->shard, block))
        return true;
    return writer->pilot
               ? pilot_take_block(ctx, writer->pilot, making->maker, block, writer->waiting)
               : make_block(ctx, making->maker, block, writer->waiting);
}

static bool collect(Context *ctx, void *owner, size_t count) {
    StageWriter *writer = owner;
    writer->next_block += count;
    return store_ready(ctx, writer);
}

static bool save(Context *ctx, void *owner) {
    StageWriter *writer = owner;
    return writer->save(ctx, writer);
}

bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, BlockSource fill,
                      const void *source, Progress progress) {
    SCOPED(block_maker_free) BlockMaker maker = {writer->setup, writer->grid, fill, source};
    const size_t block_bytes =
        pixel_count(writer->grid.block) * tile_item_bytes(ARRAY_PLANES, writer->setup->lights);
    const size_t own_blocks = BATCH_BYTES / block_bytes + 2 * (size_t)thread_count(ctx);
    const ResumableLoop loop = {.step = make_step,
                                .job = &(Making){writer, &maker, writer->next_block},
                                .batch =
                                    own_blocks * (writer->shard.count ? writer->shard.count : 1),
                                .collect = collect,
                                .save = writer->save ? save : NULL,
                                .owner = writer,
                                .pace = &writer->pace};
    if (!block_maker_start(ctx, &maker))
        return false;
    if (writer->pilot && !writer->pilot->tiles &&
        !pilot_run(ctx, writer->pilot, &maker,
                   (Progress){progress.task ? "Compressing a sample" : NULL, 0, 1}))
        return false;
    return run_resumable(ctx, progress, 0, count, &loop);
}

typedef struct {
    const StageWriter *writer;
    uint8_t *entry;
} Reading;

static void reading_free(Reading *reading) { free(reading->entry); }

static bool journal_entry(Context *ctx, void *source, size_t k, TileArrayId id, Bytes *entry) {
    Reading *reading = source;
    const StageWriter *writer = reading->writer;
    const StoredTile *tile = &writer->stored.items[k];
    const size_t size = tile->head.sizes[id];
    const uint64_t offset = tile->offset + packed_offset(&tile->head, id) -
                            tile->head.sizes[streamed_array(writer->parts)];
    if (!reallocate(ctx, &reading->entry, size, 1))
        return false;
    *entry = (Bytes){reading->entry, size};
    return journal_read_back(ctx, &writer->journal, offset, reading->entry, size);
}

bool stage_writer_commit(Context *ctx, StageWriter *writer) {
    SCOPED_MEMORY uint32_t *tile_ids = allocate(ctx, writer->stored.count, sizeof(uint32_t));
    if (!tile_ids)
        return false;
    for (size_t k = 0; k < writer->stored.count; k++)
        tile_ids[k] = writer->stored.items[k].head.id;
    SCOPED(reading_free) Reading reading = {writer};
    const StageContents contents = {.setup = writer->setup,
                                    .parts = writer->parts,
                                    .shard = writer->shard,
                                    .stored_count = writer->stored.count,
                                    .tile_ids = tile_ids,
                                    .entry = journal_entry,
                                    .source = &reading,
                                    .light_scales =
                                        writer->pilot ? writer->pilot->normalisation : NULL,
                                    .psnr = writer->pilot ? writer->pilot->psnr : 0};
    if (!stage_file_finish(ctx, &writer->file, &contents))
        return false;
    journal_remove(&writer->journal);
    return true;
}
