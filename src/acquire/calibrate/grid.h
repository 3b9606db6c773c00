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
