#include "image/formats/exr_rows.h"

#include "base/jobs/parallel.h"
#include "base/math/half.h"
#include "base/math/isa.h"
#include "image/formats/deflate.h"

/* The format fixes the rows of a ZIP chunk. A chunk starts with its first row and its length. */
enum { ZIP_ROWS = 16, PREFIX = 2 * sizeof(uint32_t), CHUNKS_PER_THREAD = 4, LEVEL = 3 };

typedef struct {
    const ExrChannel *channels;
    size_t count;
    Size size;
    size_t row_bytes, chunk_rows;
    size_t first;    /* The chunk that the first slot holds. */
    uint8_t *slots;  /* Each has room for a chunk that is not compressed. */
    size_t *lengths; /* Of each slot's chunk, with its prefix. */
} Chunks;

static uint8_t *slot_of(const Chunks *chunks, size_t slot) {
    return chunks->slots + slot * (PREFIX + chunks->chunk_rows * chunks->row_bytes);
}

static size_t value_bytes(ExrChannel channel) {
    return channel.is_half ? sizeof(Half) : sizeof(float);
}

HOT_LOOP(void, copy_row, (ExrChannel channel, size_t y, uint8_t *restrict out), channel, y, out) {
    const size_t width = channel.image->size.width, step = channel.image->channels;
    const float *values = image_pixel(channel.image, y * width) + channel.channel;
    if (channel.is_half)
        for (size_t x = 0; x < width; x++) {
            const Half half = float_to_half(clamp_f(values[x * step], -HALF_LARGEST, HALF_LARGEST));
            memcpy(out + x * sizeof half, &half, sizeof half);
        }
    else
        for (size_t x = 0; x < width; x++)
            memcpy(out + x * sizeof(float), values + x * step, sizeof(float));
}

/* The even bytes and then the odd ones, each as its difference from the one before, plus 128. */
HOT_LOOP(void, predict, (const uint8_t *bytes, size_t size, uint8_t *restrict out), bytes, size,
         out) {
    const size_t half = size / 2;
    out[0] = bytes[0];
    out[half] = (uint8_t)(bytes[1] - bytes[size - 2] + 128);
    for (size_t k = 1; k < half; k++) {
        out[k] = (uint8_t)(bytes[2 * k] - bytes[2 * k - 2] + 128);
        out[half + k] = (uint8_t)(bytes[2 * k + 1] - bytes[2 * k - 1] + 128);
    }
}

/* Bytes that would not get shorter stay as they are, which a reader can tell from their count. */
static bool zip_in_place(Context *ctx, uint8_t *bytes, size_t *size) {
    SCOPED(compressor_free) Compressor *compressor = compressor_new(ctx, LEVEL);
    SCOPED_MEMORY uint8_t *predicted = allocate_lines(ctx, 2 * *size);
    if (!compressor || !predicted)
        return false;
    uint8_t *packed = predicted + *size;
    predict(bytes, *size, predicted);
    const size_t length = libdeflate_zlib_compress(compressor, predicted, *size, packed, *size - 1);
    if (length > 0)
        memcpy(bytes, packed, *size = length);
    return true;
}

static bool make_chunk(Context *ctx, void *job, size_t slot) {
    const Chunks *chunks = job;
    const size_t top = (chunks->first + slot) * chunks->chunk_rows,
                 end = min_size(top + chunks->chunk_rows, chunks->size.height);
    uint8_t *bytes = slot_of(chunks, slot) + PREFIX;
    size_t size = 0;
    for (size_t y = top; y < end; y++)
        for (size_t c = 0; c < chunks->count; c++) {
            copy_row(chunks->channels[c], y, bytes + size);
            size += chunks->size.width * value_bytes(chunks->channels[c]);
        }
    if (chunks->chunk_rows == ZIP_ROWS && !zip_in_place(ctx, bytes, &size))
        return false;
    memcpy(bytes - PREFIX, (const uint32_t[]){(uint32_t)top, (uint32_t)size}, PREFIX);
    chunks->lengths[slot] = PREFIX + size;
    return true;
}

bool write_exr_rows(Context *ctx, const ExrChannel *channels, size_t count, bool is_zipped,
                    FILE *stream) {
    Chunks chunks = {channels, count, channels->image->size,
                     .chunk_rows = is_zipped ? ZIP_ROWS : 1};
    for (size_t c = 0; c < count; c++)
        chunks.row_bytes += chunks.size.width * value_bytes(channels[c]);
    const size_t total = divide_up(chunks.size.height, chunks.chunk_rows),
                 at_once = min_size(total, (size_t)CHUNKS_PER_THREAD * thread_count(ctx));
    SCOPED_MEMORY uint8_t *slots = chunks.slots =
        allocate(ctx, at_once, PREFIX + chunks.chunk_rows * chunks.row_bytes);
    SCOPED_MEMORY size_t *lengths = chunks.lengths = allocate(ctx, at_once, sizeof(size_t));
    SCOPED_MEMORY uint64_t *offsets = allocate(ctx, total, sizeof(uint64_t));
    if (!slots || !lengths || !offsets)
        return false;

    const off_t table_end = ftello(stream);
    for (uint64_t at = (uint64_t)table_end; chunks.first < total; chunks.first += at_once) {
        const size_t made = min_size(at_once, total - chunks.first);
        if (!parallel_for(ctx, NO_PROGRESS, made, make_chunk, &chunks))
            return false;
        for (size_t slot = 0; slot < made; at += lengths[slot++]) {
            offsets[chunks.first + slot] = at;
            if (fwrite(slot_of(&chunks, slot), lengths[slot], 1, stream) != 1)
                return fail(ctx, LUMAT_ERROR_FILE, "cannot write the EXR image");
        }
    }
    return (fseeko(stream, table_end - (off_t)(total * sizeof *offsets), SEEK_SET) == 0 &&
            fwrite(offsets, sizeof *offsets, total, stream) == total) ||
           fail(ctx, LUMAT_ERROR_FILE, "cannot write the EXR image");
}
