/* A block as the page reads it: one JPEG that is a grid of planes. web/product.js has the fields.
 */
#pragma once

#include "export/web/block.h"

#include <jansson.h>

typedef struct {
    size_t lights;
    bool has_normals;
    bool is_fine;      /* The page is small in any case. */
    size_t most_bytes; /* It loses quality until its JPEG fits. */
} AtlasOptions;

/* The block's lights are in units of their own whites. */
json_t *block_as_atlas(Context *ctx, const Block *block, AtlasOptions options);
