/* A matrix as arrays in a .lmt file. */
#include "transport/projector/matrix.h"

#include "base/math/isa.h"

typedef struct {
    char values[64], scales[64], starts[64], indices[64];
} ArrayNames;

static ArrayNames array_names(const char *name) {
    ArrayNames names;
    snprintf(names.values, sizeof names.values, "%s.values", name);
    snprintf(names.scales, sizeof names.scales, "%s.scales", name);
    snprintf(names.starts, sizeof names.starts, "%s.starts", name);
    snprintf(names.indices, sizeof names.indices, "%s.indices", name);
    return names;
}

static ArrayShape values_shape(const Matrix *matrix) {
    return matrix->starts ? SHAPE(TYPE_F16, matrix_entries(matrix), 3)
                          : SHAPE(TYPE_F16, matrix->rows, matrix->columns, 3);
}

bool matrix_write(Context *ctx, Writer *writer, const char *name, const Matrix *matrix) {
    const ArrayNames names = array_names(name);
    if (!writer_array(ctx, writer, names.values, values_shape(matrix), matrix->values) ||
        !writer_array(ctx, writer, names.scales, SHAPE(TYPE_F32, matrix->rows), matrix->scales))
        return false;
    return !matrix->starts ||
           (writer_array(ctx, writer, names.starts, SHAPE(TYPE_U64, matrix->rows + 1ull),
                         matrix->starts) &&
            writer_array(ctx, writer, names.indices, SHAPE(TYPE_U32, matrix_entries(matrix)),
                         matrix->indices));
}

HOT_LOOP(bool, are_in_order, (const uint64_t *starts, size_t rows), starts, rows) {
    size_t falls = 0;
    for (size_t row = 0; row < rows; row++)
        falls += starts[row] > starts[row + 1];
    return falls == 0 && starts[rows] != ANY_LENGTH;
}

HOT_LOOP(uint32_t, highest_of, (const uint32_t *indices, size_t count), indices, count) {
    uint32_t highest = 0;
    for (size_t k = 0; k < count; k++)
        highest = indices[k] > highest ? indices[k] : highest;
    return highest;
}

static bool read_structure(Context *ctx, const Container *container, const ArrayNames *names,
                           Matrix *matrix) {
    matrix->starts = (uint64_t *)container_array(ctx, container, names->starts,
                                                 SHAPE(TYPE_U64, matrix->rows + 1ull), NULL);
    if (!matrix->starts)
        return false;
    if (!are_in_order(matrix->starts, matrix->rows))
        return fail_damaged(ctx, container, "array \"%s\" is out of order", names->starts);

    const size_t entries = matrix_entries(matrix);
    matrix->indices =
        (uint32_t *)container_array(ctx, container, names->indices, SHAPE(TYPE_U32, entries), NULL);
    if (!matrix->indices)
        return false;
    const uint32_t highest = highest_of(matrix->indices, entries);
    return highest < matrix->columns ||
           fail_damaged(ctx, container, "array \"%s\" names column %u of %u", names->indices,
                        highest, matrix->columns);
}

bool matrix_read(Context *ctx, const Container *container, const char *name, uint32_t rows,
                 uint32_t columns, Matrix *matrix) {
    const ArrayNames names = array_names(name);
    *matrix = (Matrix){.rows = rows, .columns = columns};
    if (container_has(container, names.starts) && !read_structure(ctx, container, &names, matrix))
        return false;
    matrix->values = (Half *)container_unverified_array(ctx, container, names.values,
                                                        values_shape(matrix), NULL);
    matrix->scales =
        (float *)container_array(ctx, container, names.scales, SHAPE(TYPE_F32, rows), NULL);
    if (!matrix->values || !matrix->scales)
        return false;
    /* Kernels read one half past the values, so something must follow them. */
    const uint8_t *end = (const uint8_t *)(matrix->values + 3 * matrix_entries(matrix));
    return container->data.data + container->data.size - end >= (ptrdiff_t)sizeof(Half) ||
           fail_damaged(ctx, container, "array \"%s\" is the last in it", names.values);
}
