/* Guided upsampling from a grid's squares to their pixels, as a matrix that keeps energy. */
#pragma once

#include "acquire/grid.h"
#include "transport/matrix.h"

/* A row for each pixel, and a column for each square. Columns sum to 1 and overlap their
 * neighbours, and the matrix takes `totals` to nearly `detail`, which must be positive. */
bool spread_matrix(Context *ctx, const Grid *grid, const Rgb *totals, const Rgb *detail,
                   Matrix *matrix);
