/* One tile of a light stage. All the dome's lights share the camera's paths. */
#pragma once

#include "dome/dome.h"
#include "integrator/sampling.h"
#include "transport/stage_write.h"

typedef struct {
    const World *world;
    const Dome *dome;
    Pinhole camera;
    Sampling sampling;
    bool soft; /* Each light has its hat function as its shape, so that they tile the sphere. */
} Stage;

/* A TileSource, whose source is a Stage. */
typedef bool StageTileFunction(Context *ctx, const void *stage, Tile *tile);
DECLARE_PER_ISA(StageTileFunction, trace_stage_tile);
