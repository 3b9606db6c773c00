#include "transport/file/container_layout.h"

#include <string.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

/* The header is written last, into room left for it, so that arrays can stream to disk. */
enum { DATA_START = 16384, ALIGNMENT = 64 };

static bool json_succeeded(Context *ctx, int result) {
    return result == 0 || fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
}

bool writer_text(Context *ctx, Writer *writer, const char *key, const char *text) {
    return json_succeeded(ctx, json_object_set_new(writer->metadata, key, json_string(text)));
}

bool writer_json(Context *ctx, Writer *writer, const char *key, json_t *value) {
    /* Nine digits bring a float back exactly. */
    SCOPED_MEMORY char *text =
        json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    json_decref(value);
    return writer_text(ctx, writer, key, text);
}

bool writer_reopen(Context *ctx, const char *path, Writer *writer) {
    writer->header = json_pack("{s:{}}", "__metadata__");
    writer->metadata = json_object_get(writer->header, "__metadata__");
    writer->checksum = XXH3_createState();
    return json_succeeded(ctx, XXH3_64bits_reset(writer->checksum)) &&
           writer_text(ctx, writer, "format", "lumat") &&
           writer_json(ctx, writer, "version", json_integer(FIRST_VERSION)) &&
           output_reopen(ctx, path, &writer->output);
}

bool writer_cut(Context *ctx, Writer *writer) {
    return output_cut(ctx, &writer->output, DATA_START + writer->size);
}

bool writer_open(Context *ctx, const char *path, Writer *writer) {
    return writer_reopen(ctx, path, writer) && writer_cut(ctx, writer);
}

bool writer_mark(Context *ctx, Writer *writer, uint64_t *checksum) {
    *checksum = XXH3_64bits_digest(writer->checksum);
    return output_seek(ctx, &writer->output, DATA_START + writer->size);
}

bool writer_recover(Writer *writer, uint64_t size, uint64_t checksum) {
    XXH3_state_t state;
    XXH3_copyState(&state, writer->checksum);
    uint8_t piece[1 << 16];
    for (uint64_t at = 0; at < size; at += sizeof piece) {
        const size_t length = size - at < sizeof piece ? size - at : sizeof piece;
        if (!output_read_back(&(Context){0}, &writer->output, DATA_START + writer->size + at, piece,
                              length))
            return false;
        XXH3_64bits_update(&state, piece, length);
    }
    if (XXH3_64bits_digest(&state) != checksum)
        return false;
    XXH3_copyState(writer->checksum, &state);
    writer->size += size;
    return true;
}

void writer_discard(Writer *writer) {
    output_discard(&writer->output);
    json_decref(writer->header);
    XXH3_freeState(writer->checksum);
    *writer = (Writer){0};
}

bool writer_append(Context *ctx, Writer *writer, const void *data, size_t size) {
    XXH3_64bits_update(writer->checksum, data, size);
    writer->size += size;
    return output_write(ctx, &writer->output, data, size);
}

bool writer_rewind(Context *ctx, Writer *writer) {
    XXH3_64bits_reset(writer->checksum);
    writer->size = writer->array_start;
    return writer_cut(ctx, writer);
}

static bool name_array(Context *ctx, Writer *writer, const char *name, ArrayShape shape) {
    json_t *lengths = json_array();
    for (int axis = 0; axis < shape.rank; axis++)
        json_array_append_new(lengths, json_integer((json_int_t)shape.lengths[axis]));
    json_t *entry =
        json_pack("{s:s,s:o,s:[II]}", "dtype", type_name(shape.type), "shape", lengths,
                  "data_offsets", (json_int_t)writer->array_start, (json_int_t)writer->size);

    char key[KEY_BYTES], checksum[CHECKSUM_TEXT];
    checksum_key(name, key);
    checksum_text(XXH3_64bits_digest(writer->checksum), checksum);
    XXH3_64bits_reset(writer->checksum);
    writer->array_start = writer->size;
    return json_succeeded(ctx, json_object_set_new(writer->header, name, entry)) &&
           writer_text(ctx, writer, key, checksum);
}

bool writer_end_array(Context *ctx, Writer *writer, const char *name, ArrayShape shape) {
    if (!name_array(ctx, writer, name, shape))
        return false;
    /* safetensors allows no gaps, so the padding is an array too. */
    const size_t gap = -writer->size % ALIGNMENT;
    static const uint8_t ZEROS[ALIGNMENT];
    char padding[KEY_BYTES];
    snprintf(padding, sizeof padding, "%s.pad", name);
    return gap == 0 || (writer_append(ctx, writer, ZEROS, gap) &&
                        name_array(ctx, writer, padding, SHAPE(TYPE_U8, gap)));
}

bool writer_array(Context *ctx, Writer *writer, const char *name, ArrayShape shape,
                  const void *data) {
    uint64_t bytes;
    shape_bytes(shape, &bytes);
    return writer_append(ctx, writer, data, bytes) && writer_end_array(ctx, writer, name, shape);
}

bool writer_commit(Context *ctx, Writer *writer) {
    char checksum[CHECKSUM_TEXT], start[DATA_START];
    if (!header_checksum(ctx, writer->header, checksum) ||
        !writer_text(ctx, writer, "xxh3", checksum))
        return false;

    const uint64_t room = DATA_START - sizeof room;
    memset(start, ' ', sizeof start);
    memcpy(start, &room, sizeof room);
    const size_t length = json_dumpb(writer->header, start + sizeof room, room, JSON_COMPACT);
    if (length == 0 || length > room)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the header does not fit in %d bytes",
                    writer->output.path, DATA_START);
    return output_seek(ctx, &writer->output, 0) &&
           output_write(ctx, &writer->output, start, sizeof start) &&
           output_commit(ctx, &writer->output);
}
