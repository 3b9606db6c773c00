/* The outside of a stored scene: its version, and its payload in blocks of zlib's format. */

#include "base/jobs/parallel.h"
#include "image/formats/deflate.h"
#include "scene/archive/fields.h"

enum { VERSION = 1, BLOCK_BYTES = 1 << 20, LEVEL = 4 };

/* So many blocks go at once, for threads to share. */
enum { BATCH = 16 };

/* Deflate cannot shrink anything by more. */
enum { BEST_RATIO = 1032 };

typedef struct {
    uint8_t *payload;
    size_t size;
    Bytes *stored; /* Each block's bytes. One that is as long as its plain form is plain. */
    const char *name;
} Blocks;

void bytes_free(Bytes *bytes) {
    free((void *)bytes->data);
    *bytes = (Bytes){0};
}

static size_t plain_size(const Blocks *blocks, size_t index) {
    return min_size(BLOCK_BYTES, blocks->size - index * BLOCK_BYTES);
}

static bool deflate_block(Context *ctx, void *job, size_t index) {
    const Blocks *blocks = job;
    const uint8_t *plain = blocks->payload + index * BLOCK_BYTES;
    const size_t size = plain_size(blocks, index);
    SCOPED_MEMORY uint8_t *data = allocate(ctx, size, 1);
    SCOPED(compressor_free) Compressor *compressor = compressor_new(ctx, LEVEL);
    if (!data || !compressor)
        return false;
    size_t shrunk = libdeflate_zlib_compress(compressor, plain, size, data, size - 1);
    if (shrunk == 0)
        memcpy(data, plain, shrunk = size);
    if (!reallocate(ctx, &data, shrunk, 1))
        return false;
    blocks->stored[index] = (Bytes){TAKE(data), shrunk};
    return true;
}

/* Of the packer's first `size` bytes. */
static void make_blocks(Packer *out, size_t size) {
    const size_t first = out->blocks.count, count = divide_up(size, BLOCK_BYTES);
    for (size_t i = 0; i < count && !out->failed; i++)
        out->failed = !LIST_PUSH(out->ctx, &out->blocks, (Bytes){0});
    if (out->failed || count == 0)
        return;
    Blocks blocks = {out->bytes.items, size, out->blocks.items + first};
    out->failed = !parallel_for(out->ctx, NO_PROGRESS, count, deflate_block, &blocks);
    out->shrunk += size, out->bytes.count -= size;
    memmove(out->bytes.items, out->bytes.items + size, out->bytes.count);
}

void blocks_deflate(Packer *out) {
    if (out->bytes.count / BLOCK_BYTES >= BATCH)
        make_blocks(out, out->bytes.count / BLOCK_BYTES * BLOCK_BYTES);
}

bool blocks_finish(Packer *out, Bytes *stored) {
    make_blocks(out, out->bytes.count);
    SCOPED(packer_free) Packer whole = {out->ctx, .failed = out->failed};
    put_u32(&whole, VERSION);
    put_number(&whole, out->shrunk, 8);
    for (size_t i = 0; i < out->blocks.count && !whole.failed; i++) {
        Bytes *block = &out->blocks.items[i];
        put_u32(&whole, block->size);
        put_bytes(&whole, block->data, block->size);
        bytes_free(block);
    }
    return packer_finish(&whole, stored);
}

static bool inflate_block(Context *ctx, void *job, size_t index) {
    const Blocks *blocks = job;
    const Bytes stored = blocks->stored[index];
    uint8_t *plain = blocks->payload + index * BLOCK_BYTES;
    const size_t size = plain_size(blocks, index);
    if (stored.size == size) {
        memcpy(plain, stored.data, size);
        return true;
    }
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return fail(ctx, LUMAT_ERROR_MEMORY, "%s: out of memory for its scene", blocks->name);
    size_t used = 0;
    const enum libdeflate_result result = libdeflate_zlib_decompress_ex(
        decompressor, stored.data, stored.size, plain, size, &used, NULL);
    libdeflate_free_decompressor(decompressor);
    return expect(&(Unpacker){ctx, blocks->name},
                  result == LIBDEFLATE_SUCCESS && used == stored.size,
                  "has a block that does not decompress");
}

static bool find_blocks(Unpacker *in, size_t payload_size) {
    for (size_t i = 0; i < divide_up(payload_size, BLOCK_BYTES) && !in->failed; i++) {
        const size_t size = take_u32(in), plain = plain_size(&(Blocks){.size = payload_size}, i);
        const Bytes block = {take_bytes(in, size), size};
        if (expect(in, size <= plain && size >= plain / BEST_RATIO,
                   "has a block of a wrong length"))
            went_well(in, LIST_PUSH(in->ctx, &in->blocks, block));
    }
    return expect_end(in);
}

bool blocks_open(Unpacker *in) {
    const uint32_t version = take_u32(in);
    if (version > VERSION)
        return fail(in->ctx, LUMAT_ERROR_FORMAT,
                    "%s: the file is damaged, or from a newer lumat: its scene is of version %u, "
                    "and this lumat reads up to %d",
                    in->name, version, VERSION);
    expect(in, version > 0, "has no version");
    const uint64_t size = take_number(in, 8);
    if (!expect_bytes(in, size / BEST_RATIO) || !find_blocks(in, size))
        return false;
    in->unread = size;
    return reserve_memory(in, (double)size); /* One field may be nearly all of it. */
}

void blocks_close(Unpacker *in) {
    free(in->blocks.items);
    free(in->window);
}

bool blocks_inflate(Unpacker *in, size_t size) {
    const size_t kept = in->rest.size, needed = divide_up(size - kept, BLOCK_BYTES),
                 added = min_size((needed > BATCH ? needed : BATCH) * BLOCK_BYTES, in->unread),
                 count = divide_up(added, BLOCK_BYTES);
    if (kept > 0)
        memmove(in->window, in->rest.data, kept);
    if (!went_well(in, reallocate(in->ctx, &in->window, kept + added, 1)))
        return false;
    Blocks blocks = {in->window + kept, added, in->blocks.items + in->next_block, in->name};
    in->rest = (Bytes){in->window, kept + added};
    in->unread -= added, in->next_block += count;
    return went_well(in, parallel_for(in->ctx, NO_PROGRESS, count, inflate_block, &blocks));
}
