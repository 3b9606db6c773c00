#include "transport/file/container_layout.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, ".lmt arrays are mapped as they are");

static const struct {
    const char *name;
    size_t size;
} TYPES[] = {[TYPE_U8] = {"U8", 1},   [TYPE_I8] = {"I8", 1},   [TYPE_F16] = {"F16", 2},
             [TYPE_F32] = {"F32", 4}, [TYPE_U32] = {"U32", 4}, [TYPE_U64] = {"U64", 8}};

const char *type_name(ElementType type) { return TYPES[type].name; }
size_t type_size(ElementType type) { return TYPES[type].size; }

bool shape_bytes(ArrayShape shape, uint64_t *bytes) {
    *bytes = type_size(shape.type);
    for (int axis = 0; axis < shape.rank; axis++)
        if (__builtin_mul_overflow(*bytes, shape.lengths[axis], bytes))
            return false;
    return true;
}

void checksum_text(uint64_t checksum, char text[CHECKSUM_TEXT]) {
    snprintf(text, CHECKSUM_TEXT, "%016" PRIx64, checksum);
}

void checksum_key(const char *array, char key[KEY_BYTES]) {
    snprintf(key, KEY_BYTES, "xxh3:%s", array);
}

bool header_checksum(Context *ctx, const json_t *header, char text[CHECKSUM_TEXT]) {
    SCOPED_MEMORY char *canonical = json_dumps(header, JSON_COMPACT | JSON_SORT_KEYS);
    if (!canonical)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    checksum_text(XXH3_64bits(canonical, strlen(canonical)), text);
    return true;
}
