/* A capture's paths, from the pixels of one patch. */
#pragma once

#include "capture/accumulator.h"

typedef struct {
    const World *world;
    Sampling sampling;
    Shard shard;
    Rgb gains[2]; /* From a link's value, in a path from each end, to an entry of T. */
    int from;     /* The end that paths start from. */
    Accumulator accumulator;
} Capture;

/* A step over the patches of one end. Its job is the Capture. */
bool trace_patch(Context *ctx, void *job, size_t patch);
