#include "transport/stage_resume.h"

/* A record is this, then its tiles' numbers, then their entries in each held array. */
typedef struct {
    uint64_t next_tile, tiles, checksum;
} RecordHeader;

static bool save(Context *ctx, StageWriter *writer) {
    const size_t first = writer->saved, lights = writer->setup->lights;
    RecordHeader header = {writer->next_tile, writer->tile_ids.count - first};
    if (header.tiles == 0)
        return true;
    const TileEntries entries = tile_entries_after(stage_writer_entries(writer), first, lights);
    Bytes pieces[2 + TILE_ARRAY_COUNT] = {
        {(const uint8_t *)&header, sizeof header},
        {(const uint8_t *)(writer->tile_ids.items + first), header.tiles * sizeof(uint32_t)}};
    size_t count = 2;
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++)
        pieces[count++] = (Bytes){entries.arrays[id], header.tiles * tile_entry_bytes(id, lights)};
    if (!writer_mark(ctx, &writer->file, &header.checksum) ||
        !journal_append(ctx, &writer->journal, pieces, count))
        return false;
    writer->saved = writer->tile_ids.count;
    writer->file.output.worth_keeping = true;
    return true;
}

static bool hold_record(Context *ctx, StageWriter *writer, const RecordHeader *header) {
    const size_t lights = writer->setup->lights;
    const uint32_t *ids = (const uint32_t *)(header + 1);
    const char *next = (const char *)(ids + header->tiles);
    TileEntries entries = {0};
    for (TileArrayId id = FIRST_HELD_ARRAY; id < TILE_ARRAY_COUNT; id++) {
        entries.arrays[id] = next;
        next += header->tiles * tile_entry_bytes(id, lights);
    }
    for (size_t k = 0; k < header->tiles; k++)
        if (!stage_writer_hold(ctx, writer, ids[k], tile_entries_after(entries, k, lights)))
            return false;
    return true;
}

/* Takes records for as long as the file has their planes intact. */
static bool replay(Context *ctx, StageWriter *writer) {
    const size_t lights = writer->setup->lights;
    const size_t tile_bytes = sizeof(uint32_t) + tile_held_bytes(lights);
    for (;;) {
        size_t size;
        SCOPED_MEMORY RecordHeader *header = journal_peek(&writer->journal, &size);
        if (!header || size < sizeof *header ||
            header->tiles != (size - sizeof *header) / tile_bytes ||
            !writer_recover(&writer->file, header->tiles * tile_entry_bytes(ARRAY_PLANES, lights),
                            header->checksum))
            return true;
        if (!hold_record(ctx, writer, header))
            return false;
        writer->next_tile = header->next_tile;
        writer->saved = writer->tile_ids.count;
        journal_accept(&writer->journal, size);
    }
}

bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer) {
    writer->setup = setup;
    writer->save = save;
    SCOPED_MEMORY char *journal = format_text(ctx, RESUME_PATH, path);
    if (!journal || !writer_reopen(ctx, path, &writer->file) ||
        !journal_open(ctx, journal, job, &writer->journal))
        return false;
    writer->file.output.worth_keeping = writer->journal.stream != NULL;
    if (!replay(ctx, writer))
        return false;
    if (writer->next_tile > 0)
        tell_of_resuming(ctx, path,
                         (double)writer->next_tile / (double)tile_count(setup->camera.size));
    writer->pace = pace_start();
    return writer_cut(ctx, &writer->file);
}
