#include "base/os/threads.h"
#include "base/text/foreign.h"
#include "transport/file/container_layout.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct Verified {
    Lock lock;
    json_t *names; /* As the keys of an object. */
} Verified;

void container_damaged(Context *ctx, const Container *container, const char *format, ...) {
    FORMAT_LINE(cause, format);
    record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: the file is damaged: %s", container->path, cause);
}

const char *container_text(const Container *container, const char *key) {
    const char *text = json_string_value(json_object_get(container->metadata, key));
    return text ? text : "";
}

json_t *container_json(const Container *container, const char *key) {
    return json_loads(container_text(container, key), JSON_DECODE_ANY, NULL);
}

static bool cut_off(Context *ctx, const Container *container, uint64_t needed) {
    return fail(ctx, LUMAT_ERROR_FORMAT,
                "%s: the file is cut off: it has %zu bytes and needs at least %" PRIu64,
                container->path, container->file.size, needed);
}

static bool parse_header(Context *ctx, Container *container) {
    const Bytes file = container->file;
    uint64_t length = 0;
    if (file.size > sizeof length)
        memcpy(&length, file.data, sizeof length);
    if (length == 0 || length > MAX_HEADER_BYTES || file.data[sizeof length] != '{')
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: not a .lmt file", container->path);
    const size_t start = sizeof length + length;
    if (start > file.size)
        return cut_off(ctx, container, start);

    json_error_t error;
    container->header =
        json_loadb((const char *)file.data + sizeof length, length, JSON_REJECT_DUPLICATES, &error);
    if (!container->header)
        return fail_damaged(ctx, container, "its header is not JSON: %s", error.text);
    container->metadata = json_object_get(container->header, "__metadata__");
    container->data = (Bytes){file.data + start, file.size - start};
    return strcmp(container_text(container, "format"), "lumat") == 0 ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: a safetensors file, but not a .lmt file",
                container->path);
}

static bool check_version(Context *ctx, Container *container) {
    json_auto_t *value = container_json(container, "version");
    const json_int_t version = json_integer_value(value);
    if (version > FORMAT_VERSION)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "%s: format version %lld needs a newer lumat; this one reads up to %d",
                    container->path, version, FORMAT_VERSION);
    container->version = (uint32_t)version;
    return version >= 1 || fail_damaged(ctx, container, "it has no format version");
}

static bool check_header(Context *ctx, Container *container) {
    char stored[CHECKSUM_TEXT + 1], actual[CHECKSUM_TEXT];
    snprintf(stored, sizeof stored, "%s", container_text(container, "xxh3"));
    json_object_del(container->metadata, "xxh3");
    return header_checksum(ctx, container->header, actual) &&
           (strcmp(stored, actual) == 0 ||
            fail_damaged(ctx, container, "its header does not match its checksum"));
}

/* Where an array lies in the data. */
static bool extent_of(json_t *entry, uint64_t *begin, uint64_t *end) {
    json_int_t from = 0, to = 0;
    const bool ok = json_unpack(entry, "{s:[II!]}", "data_offsets", &from, &to) == 0;
    *begin = (uint64_t)from, *end = (uint64_t)to;
    return ok && from >= 0 && from <= to;
}

static bool check_extents(Context *ctx, const Container *container) {
    uint64_t last = 0, begin, end;
    const char *name;
    json_t *entry;
    json_object_foreach(container->header, name, entry) {
        if (entry == container->metadata)
            continue;
        if (!extent_of(entry, &begin, &end))
            return fail_damaged(ctx, container, "array \"%s\" has impossible offsets", name);
        last = end > last ? end : last;
    }
    if (last > container->data.size)
        return cut_off(ctx, container, container->file.size - container->data.size + last);
    return last == container->data.size ||
           fail_damaged(ctx, container, "%" PRIu64 " bytes follow its last array",
                        container->data.size - last);
}

bool container_open(Context *ctx, const char *path, Container *container) {
    container->path = copy_text(ctx, path);
    if (!(container->verified = allocate(ctx, 1, sizeof(Verified))))
        return false;
    *container->verified = (Verified){PTHREAD_MUTEX_INITIALIZER, json_object()};
    return container->path && file_map_watched(ctx, path, &container->file, &container->watch) &&
           check_not_foreign(ctx, path, container->file) && parse_header(ctx, container) &&
           check_version(ctx, container) && check_header(ctx, container) &&
           check_extents(ctx, container);
}

void container_close(Container *container) {
    if (container->verified)
        json_decref(container->verified->names);
    free(container->verified);
    json_decref(container->header);
    file_unmap(&container->file);
    file_watch_close(&container->watch);
    free(container->path);
    *container = (Container){0};
}

/* An array may be larger than memory, so all but its last part is forgotten once it is read. */
static bool hash_array(Context *ctx, Bytes array, char text[CHECKSUM_TEXT]) {
    enum { PART = 1 << 28 };
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    XXH3_64bits_reset(state);
    for (; array.size > PART; array.data += PART, array.size -= PART) {
        XXH3_64bits_update(state, array.data, PART);
        file_forget((Bytes){array.data, PART});
    }
    XXH3_64bits_update(state, array.data, array.size);
    checksum_text(XXH3_64bits_digest(state), text);
    XXH3_freeState(state);
    return true;
}

static bool matches_checksum(Context *ctx, const Container *container, const char *name) {
    uint64_t begin, end;
    json_t *entry = json_object_get(container->header, name);
    if (entry == container->metadata || !extent_of(entry, &begin, &end))
        return fail_damaged(ctx, container, "array \"%s\" is missing", name);
    char key[KEY_BYTES], actual[CHECKSUM_TEXT];
    checksum_key(name, key);
    if (!hash_array(ctx, (Bytes){container->data.data + begin, end - begin}, actual))
        return false;
    return strcmp(actual, container_text(container, key)) == 0 ||
           (container_is_unchanged(ctx, container) &&
            fail_damaged(ctx, container, "array \"%s\" does not match its checksum", name));
}

bool container_verify_array(Context *ctx, const Container *container, const char *name) {
    Verified *verified = container->verified;
    lock_take(&verified->lock);
    const bool is_known = json_object_get(verified->names, name),
               matches = is_known || matches_checksum(ctx, container, name);
    if (matches && !is_known)
        json_object_set_new(verified->names, name, json_true());
    lock_release(&verified->lock);
    return matches;
}

bool container_verify(Context *ctx, const Container *container) {
    if (!container_is_unchanged(ctx, container))
        return false;
    const char *name;
    json_t *entry;
    json_object_foreach(container->header, name, entry) {
        if (entry != container->metadata && !container_verify_array(ctx, container, name))
            return false;
    }
    return true;
}

bool container_has(const Container *container, const char *name) {
    return json_object_get(container->header, name) != NULL;
}

/* True if the entry has this type and shape. Fills in the lengths that were left open. */
static bool match_shape(const json_t *entry, ArrayShape *shape) {
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    const json_t *lengths = json_object_get(entry, "shape");
    if (!type || strcmp(type, type_name(shape->type)) != 0 ||
        json_array_size(lengths) != (size_t)shape->rank)
        return false;
    for (int axis = 0; axis < shape->rank; axis++) {
        const json_int_t length = json_integer_value(json_array_get(lengths, (size_t)axis));
        if (length < 0 ||
            (shape->lengths[axis] != ANY_LENGTH && shape->lengths[axis] != (uint64_t)length))
            return false;
        shape->lengths[axis] = (uint64_t)length;
    }
    return true;
}

const void *container_unverified_array(Context *ctx, const Container *container, const char *name,
                                       ArrayShape shape, uint64_t *first_length) {
    json_t *entry = json_object_get(container->header, name);
    uint64_t begin, end, bytes;
    if (!entry || !extent_of(entry, &begin, &end) || !match_shape(entry, &shape) ||
        !shape_bytes(shape, &bytes) || bytes != end - begin ||
        (uintptr_t)(container->data.data + begin) % type_size(shape.type) != 0) {
        container_damaged(ctx, container, "array \"%s\" is missing or has the wrong shape", name);
        return NULL;
    }
    if (first_length)
        *first_length = shape.lengths[0];
    return container->data.data + begin;
}

const void *container_array(Context *ctx, const Container *container, const char *name,
                            ArrayShape shape, uint64_t *first_length) {
    const void *array = container_unverified_array(ctx, container, name, shape, first_length);
    return array && container_verify_array(ctx, container, name) ? array : NULL;
}
