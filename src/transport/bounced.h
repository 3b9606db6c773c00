/* A tile's bounced light at low rank. Its tolerance is local, so tiles stay independent, and dark
 * materials and dim corners keep their relative accuracy. */
#pragma once

#include "transport/low_rank.h"

/* The mixes are in units of the setup's bounced_scales. */
bool bounced_fit(Context *ctx, const StageSetup *setup, const Tile *tile, LowRank *fit);
