/* One term of a projector's T, a camera pixel at a time. */
#include "transport/projector/projector.h"

#include "transport/projector/triplets.h"

enum { IS_LISTED = 3 }; /* The spare lane of a row's value. */

static Rgb value_at(const Matrix *m, size_t row, size_t entry) {
    const Half *rgb = m->values + 3 * entry;
    return m->scales[row] *
           (Rgb){half_to_float(rgb[0]), half_to_float(rgb[1]), half_to_float(rgb[2])};
}

static bool transpose_sparse(Context *ctx, const Matrix *m, Matrix *turned) {
    SCOPED(triplets_free) Triplets entries = {0};
    for (uint32_t row = 0; row < m->rows; row++)
        for (size_t k = m->starts[row]; k < m->starts[row + 1]; k++)
            if (!LIST_PUSH(ctx, &entries,
                           (Triplet){m->indices[k], entry_of(row, value_at(m, row, k))}))
                return false;
    return matrix_from_triplets(ctx, &entries, 1, m->columns, m->rows, turned);
}

bool term_rows_new(Context *ctx, const Term *term, TermRows *rows) {
    *rows = (TermRows){term};
    for (size_t f = 0; f < term->count; f++) {
        const Factor *factor = &term->factors[f];
        const size_t columns = factor->transposed ? factor->matrix.rows : factor->matrix.columns;
        rows->longest = columns > rows->longest ? columns : rows->longest;
        if (factor->transposed && factor->matrix.starts &&
            !transpose_sparse(ctx, &factor->matrix, &rows->turned[f]))
            return false;
    }
    return true;
}

void term_rows_free(TermRows *rows) {
    for (size_t f = 0; f < MAX_FACTORS; f++)
        matrix_free(&rows->turned[f]);
}

bool row_new(Context *ctx, const TermRows *rows, Row *row) {
    *row = (Row){allocate(ctx, rows->longest, sizeof(Rgb)),
                 allocate(ctx, rows->longest, sizeof(uint32_t)), 0,
                 allocate(ctx, rows->longest + 1, sizeof(Entry))};
    return row->values && row->columns && row->scratch;
}

void row_free(Row *row) {
    free(row->values);
    free(row->columns);
    free(row->scratch);
}

static void add(Row *row, uint32_t column, Rgb value) {
    if (row->values[column][IS_LISTED] == 0)
        row->columns[row->count++] = column;
    row->values[column] += value;
    row->values[column][IS_LISTED] = 1;
}

/* Moves the entries to the scratch, and returns their number. */
static size_t take_entries(Row *row) {
    const size_t count = row->count;
    for (size_t k = 0; k < count; k++) {
        row->scratch[k] = entry_of(row->columns[k], row->values[row->columns[k]]);
        row->values[row->columns[k]] = BLACK;
    }
    row->count = 0;
    return count;
}

static void add_row_of_factor(const TermRows *rows, size_t f, const Entry *weight, Row *row) {
    const Factor *factor = &rows->term->factors[f];
    const Matrix *m = rows->turned[f].starts ? &rows->turned[f] : &factor->matrix;
    const size_t r = weight->column;
    const Rgb gain = load3(weight->rgb);
    if (m->starts)
        for (size_t k = m->starts[r]; k < m->starts[r + 1]; k++)
            add(row, m->indices[k], gain * value_at(m, r, k));
    else if (factor->transposed)
        for (uint32_t c = 0; c < m->rows; c++)
            add(row, c, gain * value_at(m, c, (size_t)c * m->columns + r));
    else
        for (uint32_t c = 0; c < m->columns; c++)
            add(row, c, gain * value_at(m, r, r * m->columns + c));
}

void term_row(const TermRows *rows, uint32_t pixel, Row *row) {
    take_entries(row);
    add_row_of_factor(rows, 0, &(Entry){pixel, {1, 1, 1}}, row);
    for (size_t f = 1; f < rows->term->count; f++) {
        const size_t count = take_entries(row);
        for (size_t k = 0; k < count; k++)
            add_row_of_factor(rows, f, &row->scratch[k], row);
    }
}
