/* The outside of a stored scene: its version, and its payload in blocks that zlib has shrunk. */

#include "base/jobs/parallel.h"
#include "scene/archive/fields.h"

#include <zlib.h>

enum { VERSION = 1, BLOCK_BYTES = 1 << 20, LEVEL = 4 };

/* Deflate cannot shrink anything by more. */
enum { BEST_RATIO = 1032 };

typedef struct {
    uint8_t *payload;
    size_t size, count;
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
    if (!data)
        return false;
    uLongf shrunk = size - 1;
    const int status = compress2(data, &shrunk, plain, size, LEVEL);
    if (status == Z_MEM_ERROR)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory for compressing a scene");
    if (status != Z_OK)
        memcpy(data, plain, shrunk = size);
    if (!reallocate(ctx, &data, shrunk, 1))
        return false;
    blocks->stored[index] = (Bytes){TAKE(data), shrunk};
    return true;
}

bool blocks_deflate(Context *ctx, Bytes payload, Bytes *stored) {
    const size_t count = divide_up(payload.size, BLOCK_BYTES);
    SCOPED_MEMORY Bytes *pieces = allocate(ctx, count, sizeof(Bytes));
    Blocks blocks = {(uint8_t *)payload.data, payload.size, count, pieces};
    if (!pieces)
        return false;
    SCOPED(packer_free) Packer out = {ctx};
    out.failed = !parallel_for(ctx, NO_PROGRESS, count, deflate_block, &blocks);
    put_u32(&out, VERSION);
    put_number(&out, payload.size, 8);
    for (size_t i = 0; i < count; i++) {
        put_u32(&out, pieces[i].size);
        put_bytes(&out, pieces[i].data, pieces[i].size);
        bytes_free(&pieces[i]);
    }
    return packer_finish(&out, stored);
}

static bool inflate_block(Context *ctx, void *job, size_t index) {
    const Blocks *blocks = job;
    const Bytes stored = blocks->stored[index];
    uint8_t *plain = blocks->payload + index * BLOCK_BYTES;
    uLongf size = plain_size(blocks, index), used = stored.size;
    if (stored.size == size) {
        memcpy(plain, stored.data, size);
        return true;
    }
    const int status = uncompress2(plain, &size, stored.data, &used);
    if (status == Z_MEM_ERROR)
        return fail(ctx, LUMAT_ERROR_MEMORY, "%s: out of memory for its scene", blocks->name);
    return expect(&(Unpacker){ctx, blocks->name},
                  status == Z_OK && size == plain_size(blocks, index) && used == stored.size,
                  "has a block that does not decompress");
}

static bool find_blocks(Unpacker *in, const Blocks *blocks) {
    for (size_t i = 0; i < blocks->count && !in->failed; i++) {
        const size_t size = take_u32(in), plain = plain_size(blocks, i);
        blocks->stored[i] = (Bytes){take_bytes(in, size), size};
        expect(in, size <= plain && size >= plain / BEST_RATIO, "has a block of a wrong length");
    }
    return expect_end(in);
}

bool blocks_inflate(Context *ctx, const char *name, Bytes stored, Bytes *payload) {
    Unpacker in = {ctx, name, stored};
    const uint32_t version = take_u32(&in);
    if (version > VERSION)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: the file is damaged, or from a newer lumat: its scene is of version %u, "
                    "and this lumat reads up to %d",
                    name, version, VERSION);
    expect(&in, version > 0, "has no version");
    const uint64_t size = take_number(&in, 8);
    if (!expect_bytes(&in, size / BEST_RATIO))
        return false;
    const size_t count = divide_up(size, BLOCK_BYTES);
    SCOPED_MEMORY Bytes *pieces = allocate(ctx, count, sizeof(Bytes));
    Blocks blocks = {NULL, size, count, pieces, name};
    if (!pieces || !find_blocks(&in, &blocks) || !reserve_memory(&in, (double)size))
        return false;
    SCOPED_MEMORY uint8_t *plain = blocks.payload = allocate(ctx, size, 1);
    if (!plain || !parallel_for(ctx, NO_PROGRESS, count, inflate_block, &blocks))
        return false;
    *payload = (Bytes){TAKE(plain), size};
    return true;
}
