/* A stage as tiles, at its own size and at each half of that, down to one that loads at once. */
#pragma once

#include "page/parcel.h"
#include "rti/photographs.h"

/* Writes them, and returns what the page must know of them. */
json_t *write_levels(Context *ctx, const Photographed *stage, bool with_normals, Parcels *parcels);
