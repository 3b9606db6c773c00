/* What a light stage traces. */
#pragma once

#include "trace/stage/first_hits.h"
#include "transport/dome/dome.h"
#include "transport/writer/stage_write.h"

typedef struct {
    const World *world;
    const Dome *dome;
    Pinhole camera;
    Sampling sampling;
    bool soft; /* Each light has its hat function as its shape, so that they tile the sphere. */
    bool denoise;
    Pass pass;
    FirstHitsJob direct;  /* What counts as direct light. It follows no walks. */
    const Dome *fine;     /* NULL if F is not made. */
    const uint16_t *tour; /* As dome_tour() gives it. */
} Stage;

/* Its source is a Stage. It fills the tiles, from zeros. */
typedef bool StageBlockFunction(Context *ctx, const void *stage, TileBlock *block);
DECLARE_PER_ISA(StageBlockFunction, trace_stage_block);

/* For a scene that names no count. */
uint32_t stage_default_spp(const World *world, Size size);
