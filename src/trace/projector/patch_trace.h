/* A capture's paths, from the pixels of one patch. */
#pragma once

#include "trace/path/mirror_map.h"
#include "trace/projector/accumulator.h"

typedef struct {
    const World *world;
    Sampling sampling;
    Shard shard;
    Rgb gains[2];      /* From a connection's value, in a path from each end, to an entry of T. */
    int from;          /* The end that paths start from. */
    MirrorMap mirrors; /* Of the other end. */
    Accumulator accumulator;
} Capture;

/* A Step over the patches of one end. Its job is the Capture. */
typedef bool PatchFunction(Context *ctx, void *capture, size_t patch);
DECLARE_PER_ISA(PatchFunction, trace_patch);
