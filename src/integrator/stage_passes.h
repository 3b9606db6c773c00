/* A stage's block with its passes. Each is the same tracing, narrowed at the first vertex. */
#pragma once

#include "integrator/stage_job.h"

/* A BlockSource for a Stage. It fills each pass that the tiles have room for. */
bool trace_block_with_passes(Context *ctx, const void *stage, TileBlock *block);

/* False if no material of the world gives that pass any light. */
bool world_has_pass(const World *world, Pass pass);
