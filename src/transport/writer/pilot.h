/* Compresses a stage as it is made, without ever holding all of it.
 *
 * An even sample of blocks is compressed first, in memory. Its multipliers then serve for every
 * other tile. Nothing here depends on threads, shards or where a job resumes. */
#pragma once

#include "transport/writer/block_maker.h"

enum { PILOT_BYTES = 200 << 20 };

/* Declare it SCOPED(pilot_free). */
typedef struct {
    double psnr;
    size_t most_bytes; /* Of the sample's exact planes. */

    /* The same view at pilot_thumbnail_size(). It gives the whites, which a sample would miss. */
    const void *thumbnail;

    /* The results. */
    float *normalisation, *lambdas;
    BlockGrid grid;
    bool *is_sampled;   /* Of each block. */
    PackedTile **tiles; /* Of the sample, by number, and compressed. */
} Pilot;

Size pilot_thumbnail_size(const Pilot *pilot, const StageSetup *setup);

/* Completes a pilot that has its first three fields. */
bool pilot_run(Context *ctx, Pilot *pilot, const BlockMaker *maker, Progress progress);
void pilot_free(Pilot *pilot);

/* As make_block(), but compressed. Each block can be taken once. */
bool pilot_take_block(Context *ctx, const Pilot *pilot, const BlockMaker *maker, size_t block,
                      PackedTile **tiles);

/* Declare it SCOPED(sample_free). */
typedef struct {
    BlockGrid grid;
    PackedTile **tiles; /* By number. */
    bool *has_block;
    size_t pixels; /* Of those blocks, empty ones included. */

    LIST(Planes) planes; /* Of the tiles that are not empty, block by block. */
    LIST(uint32_t) ids;
    LIST(size_t) block_ends; /* In those lists, for each block that is not empty. */
} BlockSample;

/* Takes blocks until it has `enough` tiles, or the whole picture. */
bool sample_blocks(Context *ctx, const BlockMaker *maker, size_t enough, BlockSample *sample,
                   Progress progress);
void sample_free(BlockSample *sample);
