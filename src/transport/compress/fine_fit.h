/* One tile of F at low rank.
 *
 * A fine light never shines alone, since small sources are traced. So the components are those of
 * the coarser levels' hats, which have no hard edges and are few. Each fine light then gets the mix
 * of them that comes nearest to it. */
#pragma once

#include "transport/stage/fine.h"

/* `pictures` has one for each of the dome's FINE_LIGHTS, and `is_lit` says which are not black. The
 * error is measured against the tile's own brightness under its `lights`, so tiles stay
 * independent. `entry` receives memory for free(), or stays empty. */
bool fit_fine_tile(Context *ctx, const Dome *dome, const Tile *tile, size_t lights,
                   const Plane *pictures, const bool *is_lit, Bytes *entry);
