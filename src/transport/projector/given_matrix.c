#include "transport/projector/projector.h"

static Pinhole device_of(Size size) {
    return (Pinhole){.size = size, .centre = {(float)size.width / 2, (float)size.height / 2}};
}

static bool check_starts(Context *ctx, const uint64_t *starts, uint32_t rows, size_t *longest) {
    for (uint32_t row = 0; row < rows; row++) {
        if (starts[0] != 0 || starts[row + 1] < starts[row])
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "the rows' starts must rise from 0");
        *longest =
            starts[row + 1] - starts[row] > *longest ? starts[row + 1] - starts[row] : *longest;
    }
    return true;
}

static bool copy_row(Context *ctx, const lumat_matrix *given, uint32_t row, Entry *entries,
                     Matrix *matrix) {
    const size_t first = given->starts ? given->starts[row] : (size_t)row * matrix->columns,
                 count = given->starts ? given->starts[row + 1] - first : matrix->columns;
    for (size_t k = 0; k < count; k++) {
        const Rgb value = load3(given->values + 3 * (first + k));
        entries[k] = entry_of(given->starts ? given->indices[first + k] : (uint32_t)k, value);
        if (entries[k].column >= matrix->columns)
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "row %u names column %u, but there are %u", row,
                        entries[k].column, matrix->columns);
        if (!isfinite(sum3(value)))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "row %u has NaN or infinite values", row);
    }
    matrix_set_row(matrix, row, entries, count);
    return true;
}

bool transport_of_arrays(Context *ctx, const lumat_matrix *given, ProjectorTransport *T) {
    if (!check_size(ctx, given->camera) || !check_size(ctx, given->projector))
        return false;
    const uint32_t rows = (uint32_t)pixel_count(given->camera),
                   columns = (uint32_t)pixel_count(given->projector);
    *T = (ProjectorTransport){device_of(given->camera),
                              device_of(given->projector),
                              {.method = "matrix", .primaries = working_space(ctx)},
                              {{.count = 1}},
                              1};
    Matrix *matrix = &T->terms[0].factors[0].matrix;
    size_t longest = given->starts ? 0 : columns;
    if (!(given->starts ? check_starts(ctx, given->starts, rows, &longest) &&
                              matrix_new_sparse(ctx, rows, columns, given->starts[rows], matrix)
                        : matrix_new_dense(ctx, rows, columns, matrix)))
        return false;
    SCOPED_MEMORY Entry *entries = allocate(ctx, longest, sizeof(Entry));
    for (uint32_t row = 0; entries && row < rows; row++)
        if (!copy_row(ctx, given, row, entries, matrix))
            return false;
    return entries != NULL;
}
