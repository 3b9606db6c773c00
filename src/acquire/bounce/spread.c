/* Guided upsampling from a grid's squares to their pixels, as a matrix that keeps energy. */
#include "acquire/bounce/bounce.h"

enum { FITTING_ROUNDS = 4 };

/* A pixel lies between the centres of up to four squares. */
typedef struct {
    uint32_t squares[4];
    float weights[4];
    size_t count;
} Overlap;

static Overlap overlap_at(const Grid *grid, size_t pixel) {
    const uint32_t column = (uint32_t)pixel % grid->pixels.width,
                   row = (uint32_t)pixel / grid->pixels.width;
    const float x = clamp_f(((float)column + 0.5f) / (float)grid->step - 0.5f, 0,
                            (float)grid->squares.width - 1);
    const float y =
        clamp_f(((float)row + 0.5f) / (float)grid->step - 0.5f, 0, (float)grid->squares.height - 1);
    const float s = x - floorf(x), t = y - floorf(y);
    Overlap overlap = {.count = 0};
    for (uint32_t k = 0; k < 4; k++) {
        overlap.squares[overlap.count] =
            ((uint32_t)y + k / 2) * grid->squares.width + (uint32_t)x + k % 2;
        overlap.weights[overlap.count] = (k % 2 ? s : 1 - s) * (k / 2 ? t : 1 - t);
        overlap.count += overlap.weights[overlap.count] > 0;
    }
    return overlap;
}

static void sum_columns(const Grid *grid, const Rgb *gains, Rgb *sums) {
    memset(sums, 0, grid_count(grid) * sizeof(Rgb));
    for (size_t i = 0; i < pixel_count(grid->pixels); i++) {
        const Overlap overlap = overlap_at(grid, i);
        for (size_t k = 0; k < overlap.count; k++)
            sums[overlap.squares[k]] += overlap.weights[k] * gains[i];
    }
}

/* Rows and columns are scaled in turn (Sinkhorn 1964), and the columns last, which keeps energy. */
bool spread_matrix(Context *ctx, const Grid *grid, const Rgb *totals, const Rgb *detail,
                   Matrix *matrix) {
    const size_t pixels = pixel_count(grid->pixels);
    SCOPED_MEMORY Rgb *gains = allocate(ctx, pixels, sizeof(Rgb));
    SCOPED_MEMORY Rgb *sums = allocate(ctx, grid_count(grid), sizeof(Rgb));
    if (!gains || !sums ||
        !matrix_new_sparse(ctx, (uint32_t)pixels, grid_count(grid), 4 * pixels, matrix))
        return false;
    memcpy(gains, detail, pixels * sizeof(Rgb));
    sum_columns(grid, gains, sums);
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        for (size_t i = 0; i < pixels; i++) {
            const Overlap overlap = overlap_at(grid, i);
            Rgb level = BLACK;
            for (size_t k = 0; k < overlap.count; k++)
                level += overlap.weights[k] *
                         safe_divide(totals[overlap.squares[k]], sums[overlap.squares[k]]);
            gains[i] = detail[i] / min3(max3(level, splat3(0.25f)), splat3(4));
        }
        sum_columns(grid, gains, sums);
    }
    for (uint32_t i = 0; i < pixels; i++) {
        const Overlap overlap = overlap_at(grid, i);
        Entry row[4];
        for (size_t k = 0; k < overlap.count; k++)
            row[k] = entry_of(overlap.squares[k],
                              overlap.weights[k] * safe_divide(gains[i], sums[overlap.squares[k]]));
        matrix_set_row(matrix, i, row, overlap.count);
    }
    return true;
}
