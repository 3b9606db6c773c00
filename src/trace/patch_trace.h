/* A capture's walks, from the pixels of one patch. */
#pragma once

#include "trace/gathering.h"

typedef struct {
    const World *world;
    Sampling sampling;
    Shard shard;
    Rgb gains[2]; /* From a link's value, in a walk from each end, to an entry of T. */
    int from;     /* The end that walks start from. */
    Gathering gathering;
} Capture;

/* A step over the patches of one end. Its job is the Capture. */
bool trace_patch(Context *ctx, void *job, size_t patch);
