/* Exact tiles in memory, from blocks that are spread evenly over a picture. */
#include "transport/writer/pilot.h"

void sample_free(BlockSample *sample) {
    free_tiles(sample->tiles, sample->grid.picture);
    free(sample->has_block);
    free(sample->planes.items);
    free(sample->ids.items);
    free(sample->block_ends.items);
}

static int ascending(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Block numbers in the low halves, sorted by Roberts's R2 dither: any first few are spread evenly.
 */
static uint64_t *even_order(Context *ctx, BlockGrid grid) {
    const size_t count = block_count(grid), across = blocks_across(grid);
    uint64_t *order = allocate(ctx, count, sizeof(uint64_t));
    if (!order)
        return NULL;
    for (size_t block = 0; block < count; block++)
        order[block] = (block % across * 0xC13FA9A9u + block / across * 0x91E10DA5u) << 32 | block;
    qsort(order, count, sizeof *order, ascending);
    return order;
}

typedef struct {
    const BlockMaker *maker;
    const uint64_t *order;
    PackedTile **tiles;
} Batch;

static bool make_step(Context *ctx, void *job, size_t step) {
    const Batch *batch = job;
    return make_block(ctx, batch->maker, (uint32_t)batch->order[step], batch->tiles);
}

/* A batch may go on past the last block that is wanted. */
static bool keep_if_wanted(Context *ctx, BlockSample *sample, size_t block, size_t enough) {
    const size_t before = sample->ids.count;
    const Window window = block_window(sample->grid, block);
    sample->has_block[block] = before < enough;
    sample->pixels += sample->has_block[block] ? (size_t)window.width * window.height : 0;
    uint32_t ids[MAX_BLOCK_TILES];
    for (size_t k = 0, count = block_tiles(sample->grid, block, ids); k < count; k++) {
        PackedTile **tile = &sample->tiles[ids[k]];
        if (!sample->has_block[block])
            release_memory((void *)tile);
        if (*tile && !(LIST_PUSH(ctx, &sample->planes, packed_planes(*tile)) &&
                       LIST_PUSH(ctx, &sample->ids, ids[k])))
            return false;
    }
    return sample->ids.count == before || LIST_PUSH(ctx, &sample->block_ends, sample->ids.count);
}

bool sample_blocks(Context *ctx, const BlockMaker *maker, size_t enough, BlockSample *sample,
                   Progress progress) {
    const size_t blocks = block_count(maker->grid);
    *sample = (BlockSample){maker->grid, allocate_tiles(ctx, maker->grid.picture),
                            allocate(ctx, blocks, sizeof(bool))};
    SCOPED_MEMORY uint64_t *order = even_order(ctx, maker->grid);
    if (!sample->tiles || !sample->has_block || !order)
        return false;
    for (size_t first = 0; first < blocks && sample->ids.count < enough;) {
        const size_t room = (enough - sample->ids.count) / pixel_count(maker->grid.block);
        const size_t count = min_size(room + thread_count(ctx), blocks - first);
        const double done =
            fmax((double)first / (double)blocks, (double)sample->ids.count / (double)enough);
        const double next = fmax(done, (double)(first + count) / (double)blocks);
        if (!parallel_for(ctx, progress_part(progress, done, next), count, make_step,
                          &(Batch){maker, order + first, sample->tiles}))
            return false;
        for (const size_t end = first + count; first < end; first++)
            if (!keep_if_wanted(ctx, sample, (uint32_t)order[first], enough))
                return false;
    }
    return true;
}
