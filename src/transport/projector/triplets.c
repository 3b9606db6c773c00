#include "transport/projector/triplets.h"

#include "base/jobs/parallel.h"

enum { ROWS_PER_STEP = 1024 };

typedef struct {
    Entry *entries;
    size_t *starts, *counts;
    size_t rows;
} Buckets;

static bool combine_rows(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const Buckets *buckets = job;
    for (size_t row = step * ROWS_PER_STEP;
         row < min_size((step + 1) * ROWS_PER_STEP, buckets->rows); row++)
        buckets->counts[row] =
            entries_combine(buckets->entries + buckets->starts[row], buckets->counts[row]);
    return true;
}

bool matrix_from_triplets(Context *ctx, Triplets *lists, size_t list_count, uint32_t rows,
                          uint32_t columns, Matrix *matrix) {
    SCOPED_MEMORY size_t *starts = allocate(ctx, (size_t)rows + 1, sizeof(size_t));
    SCOPED_MEMORY size_t *counts = allocate(ctx, rows, sizeof(size_t));
    if (!starts || !counts)
        return false;
    for (size_t l = 0; l < list_count; l++)
        for (size_t k = 0; k < lists[l].count; k++)
            starts[lists[l].items[k].row + 1]++;
    for (size_t row = 0; row < rows; row++)
        starts[row + 1] += starts[row];

    SCOPED_MEMORY Entry *entries = allocate(ctx, starts[rows], sizeof(Entry));
    if (!entries)
        return false;
    for (size_t l = 0; l < list_count; l++) {
        for (size_t k = 0; k < lists[l].count; k++) {
            const Triplet *triplet = &lists[l].items[k];
            entries[starts[triplet->row] + counts[triplet->row]++] = triplet->entry;
        }
        triplets_free(&lists[l]);
    }

    Buckets buckets = {entries, starts, counts, rows};
    if (!parallel_for(ctx, NO_PROGRESS, divide_up(rows, ROWS_PER_STEP), combine_rows, &buckets))
        return false;
    size_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += counts[row];
    if (!matrix_new_sparse(ctx, rows, columns, total, matrix))
        return false;
    for (uint32_t row = 0; row < rows; row++)
        matrix_set_row(matrix, row, entries + starts[row], counts[row]);
    return true;
}
