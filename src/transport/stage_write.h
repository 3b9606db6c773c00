/* Streams a stage to its file, a batch of tiles at a time. */
#pragma once

#include "base/journal.h"
#include "base/pace.h"
#include "transport/shard.h"
#include "transport/stage.h"

/* Called from several threads at once. */
typedef bool (*TileSource)(Context *ctx, const void *source, Tile *tile);

typedef struct StageWriter StageWriter;

/* Declare it SCOPED(stage_writer_discard). */
struct StageWriter {
    Writer file;
    const StageSetup *setup;
    Shard shard; /* Tiles that are not its own are left out. */
    size_t next_tile;
    LIST(uint32_t) tile_ids;
    LIST(char) held[TILE_ARRAY_COUNT]; /* From FIRST_HELD_ARRAY on. */

    /* Set by stage_writer_resume(). */
    bool (*save)(Context *ctx, StageWriter *writer);
    Journal journal;
    Pace pace;
    size_t saved; /* Stored tiles that the journal has. */
};

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer);

/* Checks that memory and disk have room for this many more stored tiles. */
bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles);

/* Makes the next `count` tiles on all cores, and appends those that are not empty. */
bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, TileSource make,
                      const void *source, Progress progress);

/* Appends stored tile `k` of an exact stage. */
bool stage_writer_copy(Context *ctx, StageWriter *writer, const StageTransport *T, size_t k);

/* Takes the held entries of a stored tile whose planes are in the file. */
bool stage_writer_hold(Context *ctx, StageWriter *writer, uint32_t tile, TileEntries entries);

/* The held entries of all tiles so far. */
TileEntries stage_writer_entries(const StageWriter *writer);

bool stage_writer_commit(Context *ctx, StageWriter *writer);
void stage_writer_discard(StageWriter *writer);

/* Adds what exact and compressed stages have in common, and commits the file. */
bool stage_finish_file(Context *ctx, Writer *file, const StageSetup *setup, uint64_t stored,
                       const uint32_t *tile_ids, TileEntries entries);
