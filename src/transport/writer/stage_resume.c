/* Going on with a stage after an interruption, from its unfinished file and its journal. */
#include "transport/writer/stage_write.h"

static bool save_waiting(Context *ctx, StageWriter *writer, size_t block) {
    const TileRecord record = {block + 1};
    Bytes pieces[1 + MAX_BLOCK_TILES] = {{(const uint8_t *)&record, sizeof record}};
    uint32_t ids[MAX_BLOCK_TILES];
    size_t count = 1;
    for (size_t k = 0, tiles = block_tiles(writer->grid, block, ids); k < tiles; k++) {
        const PackedTile *tile = writer->waiting[ids[k]];
        if (tile)
            pieces[count++] = (Bytes){(const uint8_t *)tile, packed_bytes(tile)};
    }
    return count == 1 || journal_append(ctx, &writer->journal, pieces, count);
}

/* The journal has the stored tiles already. */
static bool save(Context *ctx, StageWriter *writer) {
    if (writer->saved_blocks < writer->stored_blocks)
        writer->saved_blocks = writer->stored_blocks;
    writer->file.output.worth_keeping = writer->journal.end > 0;
    for (; writer->saved_blocks < writer->next_block; writer->saved_blocks++)
        if (!save_waiting(ctx, writer, writer->saved_blocks))
            return false;
    writer->file.output.worth_keeping = writer->journal.end > 0;
    return true;
}

/* A record's tiles, one after another. */
typedef struct {
    const TileRecord *record;
    size_t size, at;
} Cursor;

/* NULL at the end. `streamed` receives the bytes that it has in the file. */
static const PackedTile *next_tile(const StageWriter *writer, Cursor *cursor, size_t *streamed) {
    if (cursor->at + sizeof(PackedTile) > cursor->size)
        return NULL;
    const PackedTile *tile = (const PackedTile *)((const char *)cursor->record + cursor->at);
    *streamed = cursor->record->is_stored ? tile->sizes[streamed_array(writer->parts)] : 0;
    const size_t end = cursor->at + packed_bytes(tile) - *streamed;
    if (end > cursor->size || tile->id >= tile_count(writer->grid.picture))
        return NULL;
    cursor->at = end;
    return tile;
}

/* True if the record is whole, and the file has its part intact. */
static bool recover(StageWriter *writer, Cursor cursor) {
    uint64_t bytes = 0;
    for (size_t streamed; next_tile(writer, &cursor, &streamed);)
        bytes += streamed;
    return cursor.at == cursor.size && cursor.record->next_block > writer->next_block &&
           cursor.record->next_block <= block_count(writer->grid) &&
           (!cursor.record->is_stored ||
            writer_recover(&writer->file, bytes, cursor.record->checksum));
}

/* The record has been accepted. */
static bool take_tiles(Context *ctx, StageWriter *writer, Cursor cursor) {
    const uint64_t start = writer->journal.end - cursor.size;
    for (;;) {
        size_t streamed, at = cursor.at;
        const PackedTile *tile = next_tile(writer, &cursor, &streamed);
        if (!tile)
            return true;
        if (cursor.record->is_stored) {
            if (!LIST_PUSH(ctx, &writer->stored, (StoredTile){*tile, start + at}))
                return false;
        } else {
            if (!reallocate(ctx, (void *)&writer->waiting[tile->id], packed_bytes(tile), 1))
                return false;
            memcpy(writer->waiting[tile->id], tile, packed_bytes(tile));
        }
    }
}

static bool replay(Context *ctx, StageWriter *writer) {
    for (;;) {
        size_t size = 0;
        SCOPED_MEMORY TileRecord *record = journal_peek(&writer->journal, &size);
        const Cursor cursor = {record, size, sizeof *record};
        if (!record || !recover(writer, cursor))
            return true;
        journal_accept(&writer->journal, size);
        if (!take_tiles(ctx, writer, cursor))
            return false;
        writer->next_block = writer->saved_blocks = record->next_block;
        writer->stored_blocks = gapless_blocks(writer->grid, writer->next_block);
        if (record->is_stored)
            writer->stored_end = writer->journal.end;
    }
}

bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer) {
    writer->save = save;
    SCOPED_MEMORY char *journal = format_text(ctx, RESUME_PATH, path);
    if (!journal || !stage_writer_start(ctx, setup, writer) ||
        !writer_reopen(ctx, path, &writer->file) ||
        !journal_open(ctx, journal, job, &writer->journal))
        return false;
    writer->file.output.worth_keeping = writer->journal.stream != NULL;
    if (!replay(ctx, writer))
        return false;
    if (writer->next_block > 0)
        tell_of_resuming(ctx, path, (double)writer->next_block / (double)block_count(writer->grid));
    writer->pace = pace_start();
    return writer_cut(ctx, &writer->file);
}
