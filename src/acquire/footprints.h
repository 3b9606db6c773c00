/* Camera pixels that each name one projector pixel give a dual with holes where they are sparse,
 * and with moire where the two grids beat. This spreads each over the area that it stands for, and
 * evens out how many land on each projector pixel.  */
#pragma once

#include "transport/matrix.h"

typedef struct {
    uint32_t site; /* A projector pixel. */
    Vec2 reach;    /* In projector pixels. */
} Footprint;

/* A square matrix over the projector's pixels, with a row for each site.
 * `scale` is about how many projector pixels a camera pixel spans, and at least 1. */
bool footprint_matrix(Context *ctx, const Footprint *footprints, size_t count, float scale,
                      Size projector, Matrix *K);
