/* Guided upsampling from a grid's squares to their pixels, as a matrix that keeps energy. */
#include "acquire/bounce/bounce.h"

enum { FITTING_ROUNDS = 4 };

/* Along one axis, a pixel lies between the centres of two squares, which may be the same. */
typedef struct {
    uint32_t before, after;
    float part;
} Between;

static Between between(uint32_t pixel, uint32_t step, uint32_t squares) {
    const float place = clamp_f(((float)pixel + 0.5f) / (float)step - 0.5f, 0, (float)squares - 1);
    const uint32_t before = (uint32_t)place;
    return (Between){before, before + (place > (float)before), place - (float)before};
}

typedef struct {
    const Grid *grid;
    const Between *columns;
    Rgb *line; /* A value for each square across. */
} Spreading;

/* Adds a row of pixels to the squares that it overlaps. */
static void add_row(const Spreading *s, uint32_t y, const Rgb *gains, Rgb *sums) {
    const size_t across = s->grid->squares.width;
    const Between row = between(y, s->grid->step, s->grid->squares.height);
    memset(s->line, 0, across * sizeof(Rgb));
    for (size_t x = 0; x < s->grid->pixels.width; x++) {
        s->line[s->columns[x].before] += (1 - s->columns[x].part) * gains[x];
        s->line[s->columns[x].after] += s->columns[x].part * gains[x];
    }
    for (size_t u = 0; u < across; u++) {
        sums[row.before * across + u] += (1 - row.part) * s->line[u];
        sums[row.after * across + u] += row.part * s->line[u];
    }
}

/* Sets a row's gains to its detail over the squares' levels. */
static void fit_row(const Spreading *s, uint32_t y, const Rgb *levels, const Rgb *detail,
                    Rgb *gains) {
    const size_t across = s->grid->squares.width;
    const Between row = between(y, s->grid->step, s->grid->squares.height);
    for (size_t u = 0; u < across; u++)
        s->line[u] =
            lerp(levels[row.before * across + u], levels[row.after * across + u], row.part);
    for (size_t x = 0; x < s->grid->pixels.width; x++) {
        const Rgb level =
            lerp(s->line[s->columns[x].before], s->line[s->columns[x].after], s->columns[x].part);
        gains[x] = detail[x] / min3(max3(level, splat3(0.25f)), splat3(4));
    }
}

static void set_rows(const Spreading *s, uint32_t y, const Rgb *scales, const Rgb *gains,
                     Matrix *matrix) {
    const Between row = between(y, s->grid->step, s->grid->squares.height);
    for (uint32_t x = 0; x < s->grid->pixels.width; x++) {
        const Between column = s->columns[x];
        Entry entries[4];
        size_t count = 0;
        for (uint32_t k = 0; k < 4; k++) {
            const uint32_t square = (k / 2 ? row.after : row.before) * s->grid->squares.width +
                                    (k % 2 ? column.after : column.before);
            const float weight =
                (k % 2 ? column.part : 1 - column.part) * (k / 2 ? row.part : 1 - row.part);
            entries[count] = entry_of(square, weight * gains[x] * scales[square]);
            count += weight > 0;
        }
        matrix_set_row(matrix, y * s->grid->pixels.width + x, entries, count);
    }
}

/* Rows and columns are scaled in turn (Sinkhorn 1964), and the columns last, which keeps energy. */
bool spread_matrix(Context *ctx, const Grid *grid, const Rgb *totals, const Rgb *detail,
                   Matrix *matrix) {
    const size_t pixels = pixel_count(grid->pixels), width = grid->pixels.width,
                 squares = grid_count(grid);
    SCOPED_MEMORY Between *columns = allocate(ctx, width, sizeof(Between));
    SCOPED_MEMORY Rgb *gains = allocate(ctx, 2 * width, sizeof(Rgb));
    SCOPED_MEMORY Rgb *sums = allocate(ctx, 2 * squares, sizeof(Rgb));
    if (!columns || !gains || !sums ||
        !matrix_new_sparse(ctx, (uint32_t)pixels, (uint32_t)squares, 4 * pixels, matrix))
        return false;
    for (uint32_t x = 0; x < width; x++)
        columns[x] = between(x, grid->step, grid->squares.width);
    const Spreading s = {grid, columns, gains + width};
    Rgb *levels = sums + squares;
    for (int round = 0; round <= FITTING_ROUNDS; round++) {
        for (size_t k = 0; k < squares; k++)
            levels[k] = round > 0 ? safe_divide(totals[k], sums[k]) : splat3(1), sums[k] = BLACK;
        for (uint32_t y = 0; y < grid->pixels.height; y++) {
            fit_row(&s, y, levels, detail + y * width, gains);
            add_row(&s, y, gains, sums);
        }
    }
    for (size_t k = 0; k < squares; k++)
        sums[k] = safe_divide(WHITE, sums[k]);
    for (uint32_t y = 0; y < grid->pixels.height; y++) {
        fit_row(&s, y, levels, detail + y * width, gains);
        set_rows(&s, y, sums, gains, matrix);
    }
    return true;
}
