/* A device's pixels in squares. Those on the right and at the bottom may be cut short. */
#pragma once

#include "base/jobs/parallel.h"
#include "base/math/vector.h"

#include <string.h>

typedef struct {
    Size pixels, squares;
    uint32_t step;
} Grid;

static inline Grid grid_of(Size pixels, uint32_t step) {
    return (Grid){
        pixels,
        {(uint32_t)divide_up(pixels.width, step), (uint32_t)divide_up(pixels.height, step)},
        step};
}

static inline uint32_t grid_count(const Grid *grid) {
    return grid->squares.width * grid->squares.height;
}

/* The finest grid of at most this many squares. */
static inline Grid grid_of_at_most(Size pixels, uint32_t most) {
    Grid grid = grid_of(pixels, 1);
    while (grid_count(&grid) > most)
        grid = grid_of(pixels, grid.step + 1);
    return grid;
}

static inline uint32_t grid_square(const Grid *grid, size_t pixel) {
    const uint32_t x = (uint32_t)pixel % grid->pixels.width,
                   y = (uint32_t)pixel / grid->pixels.width;
    return y / grid->step * grid->squares.width + x / grid->step;
}

/* The pixels of one row that lie in one square. */
typedef struct {
    size_t first, end;
    uint32_t square, x, y;
} GridRun;

static inline GridRun grid_run_at(const Grid *grid, uint32_t x, uint32_t y) {
    const size_t row = (size_t)y * grid->pixels.width;
    return (GridRun){row + x, row + min_size(x + grid->step, grid->pixels.width),
                     y / grid->step * grid->squares.width + x / grid->step, x, y};
}

static inline GridRun grid_next_run(const Grid *grid, GridRun run) {
    return run.x + grid->step < grid->pixels.width ? grid_run_at(grid, run.x + grid->step, run.y)
                                                   : grid_run_at(grid, 0, run.y + 1);
}

/* Runs a statement for each run, in the order of the pixels. */
#define FOR_GRID_RUNS(run, grid)                                                                   \
    for (GridRun run = grid_run_at(grid, 0, 0); (run).y < (grid)->pixels.height;                   \
         (run) = grid_next_run(grid, run))

/* Sums a picture over each square. */
static inline void grid_totals(const Grid *grid, const Rgb *picture, Rgb *totals) {
    memset(totals, 0, grid_count(grid) * sizeof(Rgb));
    FOR_GRID_RUNS (run, grid) {
        Rgb total = BLACK;
        for (size_t i = run.first; i < run.end; i++)
            total += picture[i];
        totals[run.square] += total;
    }
}

/* The square of a grid with twice the step that holds this one. */
static inline uint32_t grid_parent(const Grid *grid, uint32_t square) {
    return square / grid->squares.width / 2 * ((grid->squares.width + 1) / 2) +
           square % grid->squares.width / 2;
}

/* Lights a square. Returns how many pixels it has. */
static inline size_t grid_light(const Grid *grid, uint32_t square, uint8_t *slide) {
    const size_t left = (size_t)(square % grid->squares.width) * grid->step,
                 top = (size_t)(square / grid->squares.width) * grid->step;
    const size_t width = min_size(grid->step, grid->pixels.width - left),
                 height = min_size(grid->step, grid->pixels.height - top);
    for (size_t y = top; y < top + height; y++)
        memset(slide + y * grid->pixels.width + left, 1, width);
    return width * height;
}
