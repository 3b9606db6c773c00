/* Streams a stage to its file, a batch of blocks at a time.
 *
 * A tile waits in memory until all before it are made. Then its entry in the streamed array goes to
 * the file, and its others go to a journal, from which they are copied at the end. */
#pragma once

#include "base/jobs/journal.h"
#include "base/jobs/resumable.h"
#include "transport/file/shard.h"
#include "transport/stage/stage.h"
#include "transport/writer/pilot.h"

/* A record of the journal is this, and then packed tiles. Those of tiles that wait come last, and
 * are dropped once their row of blocks is stored. */
typedef struct {
    uint64_t next_block;
    uint64_t is_stored; /* Its tiles lack their streamed entries, which the file has. */
    uint64_t checksum;  /* Of the file, up to the end of those. */
} TileRecord;

typedef struct {
    PackedTile head;
    uint64_t offset; /* In the journal. */
} StoredTile;

typedef struct StageWriter StageWriter;

/* Declare it SCOPED(stage_writer_discard). */
struct StageWriter {
    /* Set these before opening it, or leave them zeroed. */
    Size block;   /* In tiles. */
    Shard shard;  /* Blocks that are not its own are left out. */
    Pilot *pilot; /* If set, it compresses the tiles. The first stage_writer_add() runs it. */

    const StageSetup *setup;
    BlockGrid grid;
    unsigned parts;
    Writer file;
    Journal journal;

    size_t next_block;    /* To be made. */
    size_t stored_blocks; /* These have left memory. */
    uint64_t stored_end;  /* Of their records. */
    LIST(StoredTile) stored;
    PackedTile **waiting; /* By number. NULL if it is empty, stored or not yet made. */

    /* Set by stage_writer_resume(). */
    bool (*save)(Context *ctx, StageWriter *writer);
    Pace pace;
    size_t saved_blocks;
};

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer);

/* The part of that which opens no file. */
bool stage_writer_start(Context *ctx, const StageSetup *setup, StageWriter *writer);

/* Checks that memory and disk have room for this many more stored tiles. */
bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles);

/* Makes the next `count` blocks on all cores, and appends their tiles that are not empty. */
bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, BlockSource fill,
                      const void *source, Progress progress);

bool stage_writer_commit(Context *ctx, StageWriter *writer);
void stage_writer_discard(StageWriter *writer);

/* The PSNR holds for each light alone, and for all of them together. */
bool stage_compress(Context *ctx, const StageTransport *T, double psnr, bool dome_only,
                    const char *path);

/* Joins the shards of a stage. Each is a stage that has only its own tiles. */
bool stage_merge(Context *ctx, const Parts *parts, const char *path);

/* In place of stage_writer_open(). `next_block` then says where to go on. */
bool stage_writer_resume(Context *ctx, const char *path, const StageSetup *setup, uint64_t job,
                         StageWriter *writer);
