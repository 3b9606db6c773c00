/* Bounced light is measured for whole blocks of the projector. The dual picture of the direct light
 * is sharp, and shows where within a block the surface changes. */
#pragma once

#include "acquire/grid.h"

typedef struct {
    Vec2 *edges;  /* As blur() takes them. */
    Rgb *texture; /* About 1, and darker where the surface is. */
} Guide;

bool guide_new(Context *ctx, const Rgb *direct, Size size, Guide *guide);
void guide_free(Guide *guide);

/* A positive picture with these totals, smooth except where the guide is not. For free(). */
Rgb *guided_picture(Context *ctx, const Guide *guide, const Grid *grid, const Rgb *totals);
