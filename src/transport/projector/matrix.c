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

/* The rows are cut into stripes, by the matrix alone, and threads take whole stripes. */
typedef struct {
    const Matrix *matrix;
    Kernels kernels;
    const Rgb *x;
    Rgb *y, *partial_sums;
    size_t stripes;
} Product;

static size_t stripe_start(const Product *product, size_t stripe) {
    return stripe * product->matrix->rows / product->stripes;
}

static bool gather_stripe(Context *ctx, void *job, size_t stripe) {
    (void)ctx;
    const Product *product = job;
    const Rows rows = rows_of(product->matrix);
    product->kernels.gather(&rows, stripe_start(product, stripe), stripe_start(product, stripe + 1),
                            product->x, product->y);
    return true;
}

/* The first stripe adds to y, and each other one to sums of its own. */
static bool scatter_stripe(Context *ctx, void *job, size_t stripe) {
    (void)ctx;
    const Product *product = job;
    Rgb *sums =
        stripe ? product->partial_sums + (stripe - 1) * product->matrix->columns : product->y;
    const Rows rows = rows_of(product->matrix);
    product->kernels.scatter(&rows, stripe_start(product, stripe),
                             stripe_start(product, stripe + 1), product->x, sums);
    return true;
}

bool matrix_multiply_add(Context *ctx, const Matrix *matrix, bool transpose, const Rgb *x, Rgb *y) {
    Product product = {.matrix = matrix, .kernels = best_kernels(), .x = x, .y = y};
    if (!transpose) {
        product.stripes =
            1 + (matrix_entries(matrix) + matrix->rows) / (matrix->starts ? 32768 : 262144);
        return parallel_for(ctx, NO_PROGRESS, product.stripes, gather_stripe, &product);
    }
    /* Another stripe pays only if it has far more entries than sums. */
    product.stripes =
        min_size(1 + matrix_entries(matrix) / (16 * (size_t)matrix->columns + 32768), 32);
    const size_t partial_count = (product.stripes - 1) * matrix->columns;
    SCOPED_MEMORY Rgb *partial_sums = allocate(ctx, partial_count, sizeof(Rgb));
    product.partial_sums = partial_sums;
    if (!partial_sums || !parallel_for(ctx, NO_PROGRESS, product.stripes, scatter_stripe, &product))
        return false;
    for (size_t start = 0; start < partial_count; start += matrix->columns)
        for (size_t column = 0; column < matrix->columns; column++)
            y[column] += partial_sums[start + column];
    return true;
}
