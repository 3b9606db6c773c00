#include "transport/stage_resume.h"

/* A record is this, then its tiles' numbers, their scales and their alpha. */
typedef struct {
    uint64_t next_tile, tiles, checksum;
} Note;

bool stage_writer_save(Context *ctx, StageWriter *writer) {
    const size_t first = writer->noted, lights = writer->setup->lights;
    Note note = {writer->next_tile, writer->tile_ids.count - first};
    if (note.tiles == 0)
        return true;
    const Bytes pieces[] = {
        {(const uint8_t *)&note, sizeof note},
        {(const uint8_t *)(writer->tile_ids.items + first), note.tiles * sizeof(uint32_t)},
        {(const uint8_t *)(writer->scales.items + first * lights),
         note.tiles * lights * sizeof(float)},
        {(const uint8_t *)(writer->alpha.items + first), note.tiles * sizeof(TileAlpha)}};
    if (!writer_mark(ctx, &writer->file, &note.checksum) ||
        !journal_append(ctx, &writer->journal, pieces, COUNT_OF(pieces)))
        return false;
    writer->noted = writer->tile_ids.count;
    writer->file.output.worth_keeping = true;
    return true;
}

/* Takes records for as long as the file has their planes intact. */
static bool replay(Context *ctx, StageWriter *writer) {
    const size_t lights = writer->setup->lights;
    const size_t listed = sizeof(uint32_t) + lights * sizeof(float) + sizeof(TileAlpha);
    for (;;) {
        size_t size;
        SCOPED_MEMORY Note *note = journal_peek(&writer->journal, &size);
        if (!note || size < sizeof(Note) || note->tiles != (size - sizeof(Note)) / listed ||
            !writer_recover(&writer->file, note->tiles * lights * sizeof(Half[TILE_VALUES]),
                            note->checksum))
            return true;
        const uint32_t *ids = (const uint32_t *)(note + 1);
        const float *scales = (const float *)(ids + note->tiles);
        const TileAlpha *alpha = (const TileAlpha *)(scales + note->tiles * lights);
        for (size_t k = 0; k < note->tiles; k++)
            if (!stage_writer_list(ctx, writer, ids[k], scales + k * lights, alpha + k))
                return false;
        writer->next_tile = note->next_tile;
        writer->noted = writer->tile_ids.count;
        journal_accept(&writer->journal, size);
    }
}

bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer) {
    writer->setup = setup;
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
