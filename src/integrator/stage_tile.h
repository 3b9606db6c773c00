/* One tile of a light stage. All the dome's lights share the camera's paths. */
#pragma once

#include "integrator/stage_job.h"
#include "transport/stage_write.h"

/* A TileSource, whose source is a Stage. */
typedef bool StageTileFunction(Context *ctx, const void *stage, Tile *tile);
DECLARE_PER_ISA(StageTileFunction, trace_stage_tile);
