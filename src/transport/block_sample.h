/* Exact tiles in memory, from blocks that are spread evenly over a picture. */
#pragma once

#include "transport/block_maker.h"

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
