/* Streams a stage to its file, a batch of tiles at a time. */
#pragma once

#include "base/journal.h"
#include "base/pace.h"
#include "transport/shard.h"
#include "transport/stage.h"

/* One tile as its maker fills it, from zeros. Pixel (x, y) of the window is 16 y + x. */
typedef struct {
    Window window;
    float *basis; /* [light][channel][pixel] */
    float alpha[TILE_PIXELS];
} Tile;

/* One light's TILE_VALUES in their stored form. Returns their scale. */
float pack_tile_image(const float *values, Half *planes);

/* Called from several threads at once. */
typedef bool (*TileSource)(Context *ctx, const void *source, Tile *tile);

typedef struct {
    Half pixels[TILE_PIXELS];
} TileAlpha;

/* Declare it SCOPED(stage_writer_discard). */
typedef struct {
    Writer file;
    const StageSetup *setup;
    Shard shard; /* Tiles that are not its own are left out. */
    size_t next_tile;
    LIST(uint32_t) tile_ids;
    LIST(float) scales;
    LIST(TileAlpha) alpha;

    /* If it can be resumed. */
    Journal journal;
    Pace pace;
    size_t noted; /* Stored tiles that the journal has. */
} StageWriter;

bool stage_writer_open(Context *ctx, const char *path, const StageSetup *setup,
                       StageWriter *writer);

/* Checks that memory and disk have room for this many more stored tiles. */
bool stage_writer_expect(Context *ctx, const StageWriter *writer, double tiles);

/* Makes the next `count` tiles on all cores, and appends those that are not empty. */
bool stage_writer_add(Context *ctx, StageWriter *writer, size_t count, TileSource make,
                      const void *source, Progress progress);

/* Appends stored tile `k` of an exact stage. */
bool stage_writer_copy(Context *ctx, StageWriter *writer, const StageTransport *T, size_t k);

/* Lists a stored tile whose planes have been appended. */
bool stage_writer_list(Context *ctx, StageWriter *writer, uint32_t tile, const float *scales,
                       const TileAlpha *alpha);

bool stage_writer_commit(Context *ctx, StageWriter *writer);
void stage_writer_discard(StageWriter *writer);

/* Adds what exact and compressed stages have in common, and commits the file. */
bool stage_finish_file(Context *ctx, Writer *file, const StageSetup *setup, uint64_t stored,
                       const uint32_t *tile_ids, const void *alpha);
