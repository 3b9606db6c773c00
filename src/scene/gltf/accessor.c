/* glTF's arrays of numbers, in any of their encodings. */
#include "scene/gltf/file.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

typedef struct {
    size_t type, components;
    bool normalized;
    const uint8_t *data; /* NULL for zeros. */
    size_t stride;
} Array;

static size_t bytes_of(size_t type) {
    return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4;
}

static double component(const Array *array, size_t item, size_t k) {
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float real;
    } n = {.u32 = 0};
    if (array->data)
        memcpy(&n, array->data + item * array->stride + k * bytes_of(array->type),
               bytes_of(array->type));
    switch (array->type) {
    case BYTE:
        return array->normalized ? fmax(n.i8 / 127.0, -1) : n.i8;
    case UNSIGNED_BYTE:
        return array->normalized ? n.u8 / 255.0 : n.u8;
    case SHORT:
        return array->normalized ? fmax(n.i16 / 32767.0, -1) : n.i16;
    case UNSIGNED_SHORT:
        return array->normalized ? n.u16 / 65535.0 : n.u16;
    case UNSIGNED_INT:
        return n.u32;
    default:
        return n.real;
    }
}

/* Points an array at `count` items of the buffer view that `owner` names. */
static bool locate(Gltf *gltf, const json_t *owner, size_t count, Array *array) {
    if (array->type < BYTE || array->type > FLOAT || array->type == UNSIGNED_INT - 1)
        return asset_fail(gltf->asset, LUMAT_ERROR_FORMAT, "%zu is not a componentType",
                          array->type);
    const json_t *index = member(owner, "bufferView");
    if (!index || count == 0)
        return !gltf->asset->failed;
    const Bytes view = gltf_view(gltf, index);
    const size_t size = array->components * bytes_of(array->type),
                 offset = gltf_size(gltf, owner, "byteOffset");
    const size_t stride = gltf_size(gltf, gltf_item(gltf, "bufferViews", index), "byteStride");
    array->stride = stride ? stride : size;
    if (gltf->asset->failed || offset + (count - 1) * array->stride + size > view.size)
        return asset_fail(gltf->asset, LUMAT_ERROR_FORMAT, "an accessor runs past its buffer view");
    array->data = view.data + offset;
    return true;
}

typedef void Store(const Array *array, size_t item, void *values, size_t to);

static void store_vector(const Array *array, size_t item, void *values, size_t to) {
    Vec3 value = {0, 0, 0, 1};
    for (size_t k = 0; k < array->components; k++)
        value[k] = (float)component(array, item, k);
    ((Vec3 *)values)[to] = value;
}

static void store_index(const Array *array, size_t item, void *values, size_t to) {
    const double index = component(array, item, 0);
    ((uint32_t *)values)[to] = index >= 0 && index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
}

static void store_numbers(const Array *array, size_t item, void *values, size_t to) {
    for (size_t k = 0; k < array->components; k++)
        ((float *)values)[to * array->components + k] = (float)component(array, item, k);
}

/* A sparse accessor replaces some of its items. */
static bool replace(Gltf *gltf, const json_t *sparse, Array replacements, Store *store,
                    void *values, size_t count) {
    const size_t changes = min_size(gltf_size(gltf, sparse, "count"), count);
    Array places = {gltf_size(gltf, member(sparse, "indices"), "componentType"), 1};
    if (!locate(gltf, member(sparse, "indices"), changes, &places) ||
        !locate(gltf, member(sparse, "values"), changes, &replacements))
        return false;
    for (size_t i = 0; i < changes; i++) {
        uint32_t to;
        store_index(&places, i, &to, 0);
        if (to >= count)
            return asset_fail(gltf->asset, LUMAT_ERROR_FORMAT,
                              "a sparse accessor runs past its end");
        store(&replacements, i, values, to);
    }
    return true;
}

/* 0 for a type that has no use here. */
static size_t components_of(const json_t *accessor) {
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (string_is(member(accessor, "type"), TYPES[i]))
            return i + 1;
    return string_is(member(accessor, "type"), "MAT4") ? 16 : 0;
}

static void *read_accessor(Gltf *gltf, const json_t *index, Store *store, size_t item_size,
                           size_t *count) {
    const json_t *accessor = gltf_item(gltf, "accessors", index),
                 *sparse = member(accessor, "sparse");
    Array array = {gltf_size(gltf, accessor, "componentType"), components_of(accessor),
                   json_is_true(member(accessor, "normalized"))};
    if (array.components == 0 || (array.components > 4 && store != store_numbers))
        asset_reject(gltf->asset, LUMAT_ERROR_FORMAT, "an accessor is not of scalars or vectors");
    *count = gltf_size(gltf, accessor, "count");
    const Array layout = array;
    if (!asset_check_triangles(gltf->asset, (double)*count / 3) ||
        !locate(gltf, accessor, *count, &array))
        return NULL;
    SCOPED_MEMORY void *values = allocate(gltf->asset->ctx, *count, item_size);
    for (size_t i = 0; values && i < *count; i++)
        store(&array, i, values, i);
    return asset_check(gltf->asset, values != NULL) && values &&
                   (!sparse || replace(gltf, sparse, layout, store, values, *count))
               ? TAKE(values)
               : NULL;
}

Vec3 *gltf_vectors(Gltf *gltf, const json_t *index, size_t *count) {
    return read_accessor(gltf, index, store_vector, sizeof(Vec3), count);
}

uint32_t *gltf_indices(Gltf *gltf, const json_t *index, size_t *count) {
    return read_accessor(gltf, index, store_index, sizeof(uint32_t), count);
}

float *gltf_numbers(Gltf *gltf, const json_t *index, size_t *count) {
    const size_t components = components_of(gltf_item(gltf, "accessors", index));
    float *numbers = read_accessor(gltf, index, store_numbers, components * sizeof(float), count);
    *count *= components;
    return numbers;
}
