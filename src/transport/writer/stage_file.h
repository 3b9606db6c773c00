/* Lays out a stage's file, array by array, wherever its tiles come from. */
#pragma once

#include "transport/file/shard.h"
#include "transport/stage/stage.h"

/* Stored tile k's entry in an array. It lasts until the next call. */
typedef bool (*EntrySource)(Context *ctx, void *source, size_t k, TileArrayId id, Bytes *entry);

typedef struct {
    const StageSetup *setup;
    unsigned parts;
    Shard shard;
    size_t stored_count;
    const uint32_t *tile_ids;
    EntrySource entry;
    void *source;

    /* If compressed. */
    const float *light_scales;
    double psnr;
} StageContents;

/* Appends every tile's entry in one array. */
bool stage_file_append(Context *ctx, Writer *file, const StageContents *contents, TileArrayId id,
                       Progress progress);

/* Adds all else to a file that has the entries of its streamed_array(), and commits it. */
bool stage_file_finish(Context *ctx, Writer *file, const StageContents *contents);
