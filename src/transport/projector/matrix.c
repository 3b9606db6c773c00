#include "transport/projector/matrix.h"

#include "base/jobs/parallel.h"
#include "transport/kernels/kernels.h"

static bool new_values(Context *ctx, size_t entries, Matrix *matrix) {
    matrix->values = allocate(ctx, 3 * entries + 1, sizeof(Half)); /* Kernels read one more. */
    matrix->scales = allocate(ctx, matrix->rows, sizeof(float));
    return matrix->values && matrix->scales;
}

bool matrix_new_sparse(Context *ctx, uint32_t rows, uint32_t columns, size_t entries,
                       Matrix *matrix) {
    *matrix = (Matrix){.rows = rows,
                       .columns = columns,
                       .starts = allocate(ctx, (size_t)rows + 1, sizeof(uint64_t)),
                       .indices = allocate(ctx, entries, sizeof(uint32_t)),
                       .owns_arrays = true};
    return matrix->starts && matrix->indices && new_values(ctx, entries, matrix);
}

bool matrix_new_dense(Context *ctx, uint32_t rows, uint32_t columns, Matrix *matrix) {
    *matrix = (Matrix){.rows = rows, .columns = columns, .owns_arrays = true};
    return new_values(ctx, matrix_entries(matrix), matrix);
}

void matrix_set_row(Matrix *matrix, uint32_t row, const Entry *entries, size_t count) {
    float peak = 0;
    for (size_t k = 0; k < count; k++)
        peak = max_f(largest(abs3(load3(entries[k].rgb))), peak);
    const float scale = matrix->scales[row] = half_scale(peak), gain = scale > 0 ? 1 / scale : 0;

    const size_t start = matrix->starts ? matrix->starts[row] : (size_t)row * matrix->columns;
    for (size_t k = 0; k < count; k++) {
        const size_t at = start + (matrix->starts ? k : entries[k].column);
        for (size_t c = 0; c < 3; c++)
            matrix->values[3 * at + c] = float_to_half(entries[k].rgb[c] * gain);
        if (matrix->starts)
            matrix->indices[at] = entries[k].column;
    }
    if (matrix->starts)
        matrix->starts[row + 1] = start + count;
}

bool matrix_from_dense(Context *ctx, const Rgb *values, uint32_t rows, uint32_t columns,
                       Matrix *matrix) {
    SCOPED_MEMORY Entry *entries = allocate(ctx, columns, sizeof(Entry));
    if (!entries || !matrix_new_dense(ctx, rows, columns, matrix))
        return false;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++)
            entries[column] = entry_of(column, values[(size_t)row * columns + column]);
        matrix_set_row(matrix, row, entries, columns);
    }
    return true;
}

bool matrix_from_values(Context *ctx, const Rgb *values, uint32_t rows, uint32_t columns,
                        Matrix *matrix) {
    enum { SPARSE_COST = 6 }; /* Of an entry, beside a dense matrix's. */
    size_t count = 0;
    for (size_t k = 0; k < (size_t)rows * columns; k++)
        count += !is_black(values[k]);
    if (SPARSE_COST * count >= (size_t)rows * columns)
        return matrix_from_dense(ctx, values, rows, columns, matrix);
    SCOPED_MEMORY Entry *entries = allocate(ctx, columns, sizeof(Entry));
    if (!entries || !matrix_new_sparse(ctx, rows, columns, count, matrix))
        return false;
    for (uint32_t row = 0; row < rows; row++, values += columns) {
        size_t own = 0;
        for (uint32_t column = 0; column < columns; column++)
            if (!is_black(values[column]))
                entries[own++] = entry_of(column, values[column]);
        matrix_set_row(matrix, row, entries, own);
    }
    return true;
}

bool matrix_stack(Context *ctx, const Matrix *parts, size_t count, Matrix *stack) {
    size_t rows = 0, entries = 0;
    for (const Matrix *part = parts; part < parts + count; part++)
        rows += part->rows, entries += matrix_entries(part);
    if (!matrix_new_sparse(ctx, (uint32_t)rows, parts->columns, entries, stack))
        return false;
    rows = entries = 0;
    for (const Matrix *part = parts; part < parts + count; part++) {
        const size_t own = matrix_entries(part);
        memcpy(stack->indices + entries, part->indices, own * sizeof(uint32_t));
        memcpy(stack->values + 3 * entries, part->values, own * sizeof(Half[3]));
        memcpy(stack->scales + rows, part->scales, part->rows * sizeof(float));
        for (size_t row = 1; row <= part->rows; row++)
            stack->starts[rows + row] = entries + part->starts[row];
        rows += part->rows, entries += own;
    }
    return true;
}

bool matrix_copy(Context *ctx, const Matrix *matrix, Matrix *copy) {
    return matrix_stack(ctx, matrix, 1, copy);
}

void matrix_free(Matrix *matrix) {
    if (matrix->owns_arrays) {
        free(matrix->starts);
        free(matrix->indices);
        free(matrix->values);
        free(matrix->scales);
    }
    *matrix = (Matrix){0};
}

static int by_column(const void *a, const void *b) {
    const uint32_t first = ((const Entry *)a)->column, second = ((const Entry *)b)->column;
    return (first > second) - (first < second);
}

size_t entries_combine(Entry *entries, size_t count) {
    if (count == 0)
        return 0;
    qsort(entries, count, sizeof(Entry), by_column);
    size_t last = 0;
    for (size_t k = 1; k < count; k++)
        if (entries[k].column == entries[last].column)
            store3(entries[last].rgb, load3(entries[last].rgb) + load3(entries[k].rgb));
        else
            entries[++last] = entries[k];
    return last + 1;
}

static Rows rows_of(const Matrix *m) {
    return (Rows){m->values, m->scales, m->starts, m->indices, m->columns};
}

static RowProduct *kernel_for(bool transpose, size_t width) {
    const Kernels kernels = best_kernels();
    return transpose ? (width == 1 ? kernels.scatter : kernels.scatter_bundle)
                     : (width == 1 ? kernels.gather : kernels.gather_bundle);
}

void matrix_multiply_rows(const Matrix *matrix, bool transpose, size_t first, size_t count,
                          size_t width, const Rgb *x, Rgb *y) {
    Rows rows = rows_of(matrix);
    rows.scales += first;
    if (rows.starts)
        rows.starts += first;
    else
        rows.values += 3 * first * rows.columns;
    kernel_for(transpose, width)(&rows, 0, count, x, y);
}

Rgb *vectors_new(Context *ctx, size_t length, size_t width) {
    const size_t bytes = length * width * sizeof(Rgb);
    Rgb *vectors = allocate_lines(ctx, bytes);
    return vectors ? memset(vectors, 0, bytes) : NULL;
}

/* The rows are cut into stripes, by the matrix alone, and threads take whole stripes. */
typedef struct {
    const Matrix *matrix;
    RowProduct *kernel;
    const Rgb *x;
    Rgb *y;
    size_t stripes;

    /* With the transpose, the first stripe adds to y, and each other one to sums of its own. */
    Rgb *partial_sums;
    size_t sum_count;
} Product;

static bool multiply_stripe(Context *ctx, void *job, size_t stripe) {
    (void)ctx;
    const Product *own = job;
    const Rows rows = rows_of(own->matrix);
    own->kernel(&rows, stripe * own->matrix->rows / own->stripes,
                (stripe + 1) * own->matrix->rows / own->stripes, own->x,
                stripe && own->partial_sums ? own->partial_sums + (stripe - 1) * own->sum_count
                                            : own->y);
    return true;
}

bool matrix_multiply_add(Context *ctx, const Matrix *matrix, bool transpose, size_t width,
                         const Rgb *x, Rgb *y) {
    RowProduct *kernel = kernel_for(transpose, width);
    const size_t entries = matrix_entries(matrix);
    if (!transpose) {
        Product product = {matrix, kernel, x, y,
                           1 + (entries + matrix->rows) / (matrix->starts ? 32768 : 262144)};
        return parallel_for(ctx, NO_PROGRESS, product.stripes, multiply_stripe, &product);
    }
    /* Another stripe pays only if it has far more entries than sums. */
    const size_t stripes =
                     min_size(1 + entries / (16 * (size_t)matrix->columns + 32768), 32 / width),
                 count = width * matrix->columns;
    SCOPED_MEMORY Rgb *partial_sums = vectors_new(ctx, count, stripes - 1);
    Product product = {matrix, kernel, x, y, stripes, partial_sums, count};
    if (!partial_sums || !parallel_for(ctx, NO_PROGRESS, stripes, multiply_stripe, &product))
        return false;
    for (const Rgb *sums = partial_sums; sums < partial_sums + (stripes - 1) * count; sums += count)
        for (size_t i = 0; i < count; i++)
            y[i] += sums[i];
    return true;
}
