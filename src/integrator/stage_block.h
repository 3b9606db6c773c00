/* A block of a light stage's tiles, with its bounced and subsurface light filtered. */
#pragma once

#include "integrator/stage_job.h"

/* Its source is a Stage. It fills the tiles, from zeros. */
typedef bool StageBlockFunction(Context *ctx, const void *stage, TileBlock *block);
DECLARE_PER_ISA(StageBlockFunction, trace_stage_block);

/* For a scene that names no count. */
uint32_t stage_default_spp(const World *world, Size size);
