/* A part of a tile's light, such as what has bounced, at low rank. Its tolerance is local, so tiles
 * stay independent, and dark materials and dim corners keep their relative accuracy. */
#pragma once

#include "transport/low_rank.h"

/* `part` is laid out as the tile's basis. The mixes are in units of the setup's bounced_scales. */
bool fit_part(Context *ctx, const StageSetup *setup, const Tile *tile, const float *part,
              LowRank *fit);
