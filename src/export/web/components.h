/* A block's principal components over its lights. */
#pragma once

#include "export/web/block.h"

/* Declare it SCOPED(components_free). */
typedef struct {
    size_t count;
    float *mixes; /* [component][the block's rows], orthonormal. */
    Block planes; /* Its rows are the components. */
} Components;

/* Keeps at most `most` of those whose root mean square is above `least`. */
bool find_components(Context *ctx, const Block *block, float least, size_t most,
                     Components *components);
void components_free(Components *components);
