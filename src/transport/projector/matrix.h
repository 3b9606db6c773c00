/* A matrix of RGB values, sparse or dense, in half floats with one scale per row. */
#pragma once

#include "base/math/half.h"
#include "base/math/vector.h"
#include "transport/file/container.h"

typedef struct {
    uint32_t column;
    float rgb[3];
} Entry;

static inline Entry entry_of(uint32_t column, Rgb value) {
    return (Entry){column, {value[0], value[1], value[2]}};
}

/* Only matrix_set_row() writes to the arrays. Those of a matrix from a file are read-only. */
typedef struct {
    uint32_t rows, columns;
    uint64_t *starts;  /* Row r is entries starts[r] to starts[r + 1]. NULL if dense. */
    uint32_t *indices; /* The column of each entry. NULL if dense. */
    Half *values;
    float *scales;
    bool owns_arrays;
} Matrix;

/* A sparse matrix with room for `entries`. Set every row of it, in order. */
bool matrix_new_sparse(Context *ctx, uint32_t rows, uint32_t columns, size_t entries,
                       Matrix *matrix);

/* A dense matrix of zeros. Its rows may be set in any order, from any thread. */
bool matrix_new_dense(Context *ctx, uint32_t rows, uint32_t columns, Matrix *matrix);

/* `values` is [row][column]. */
bool matrix_from_dense(Context *ctx, const Rgb *values, uint32_t rows, uint32_t columns,
                       Matrix *matrix);

/* The same, but it is sparse if that makes its products quicker. */
bool matrix_from_values(Context *ctx, const Rgb *values, uint32_t rows, uint32_t columns,
                        Matrix *matrix);

/* Of a sparse matrix. */
bool matrix_copy(Context *ctx, const Matrix *matrix, Matrix *copy);

/* The rows of some sparse matrices, one below another. */
bool matrix_stack(Context *ctx, const Matrix *parts, size_t count, Matrix *stack);

void matrix_set_row(Matrix *matrix, uint32_t row, const Entry *entries, size_t count);
void matrix_free(Matrix *matrix);

static inline size_t matrix_entries(const Matrix *matrix) {
    return matrix->starts ? matrix->starts[matrix->rows] : (size_t)matrix->rows * matrix->columns;
}

/* y += M x, or y += transpose(M) x. `width` is 1 for one vector, or BUNDLE. The result does not
 * depend on the number of threads. */
bool matrix_multiply_add(Context *ctx, const Matrix *matrix, bool transpose, size_t width,
                         const Rgb *x, Rgb *y);

/* The same with only `count` of M's rows, on this thread. The vector that has an element for each
 * row starts at the first one's. */
void matrix_multiply_rows(const Matrix *matrix, bool transpose, size_t first, size_t count,
                          size_t width, const Rgb *x, Rgb *y);

/* Zeros, for free(). */
Rgb *vectors_new(Context *ctx, size_t length, size_t width);

/* Sorts entries by column and adds up those of one column. Returns how many are left. */
size_t entries_combine(Entry *entries, size_t count);

/* The arrays NAME.values, NAME.scales and, if sparse, NAME.starts and NAME.indices. */
bool matrix_write(Context *ctx, Writer *writer, const char *name, const Matrix *matrix);
bool matrix_read(Context *ctx, const Container *container, const char *name, uint32_t rows,
                 uint32_t columns, Matrix *matrix);
