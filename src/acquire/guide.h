/* Bounced light is measured for whole blocks of the projector. The dual picture of the direct light
 * is sharp, and shows where within a block one surface ends. */
#pragma once

#include "acquire/grid.h"

/* The edges of that picture, as blur() takes them. For free(). */
Vec2 *find_edges(Context *ctx, const Rgb *direct, Size size);

/* A positive picture with about these totals, smooth except at the edges. For free(). */
Rgb *guided_picture(Context *ctx, const Vec2 *edges, const Grid *grid, const Rgb *totals);
