/* If each camera pixel maps to one projector pixel, the dual has holes where those are sparse, and
 * moire where the two grids beat. This splats each with a tent filter as wide as its footprint, and
 * evens out the density of the splats. */
#pragma once

#include "transport/matrix.h"

typedef struct {
    uint32_t site; /* The projector pixel at its centre. */
    Vec2 reach;    /* Its radius, in projector pixels. */
    bool is_sure;  /* Its code was read to the last bit. */
} Footprint;

/* A square matrix over the projector's pixels, with a row for each site.
 * `scale` is about how many projector pixels a camera pixel spans, and at least 1. */
bool footprint_matrix(Context *ctx, const Footprint *footprints, size_t count, float scale,
                      Size projector, Matrix *K);
