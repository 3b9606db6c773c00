/* Photographs that belong together, decoded on all cores. */
#pragma once

#include "base/jobs/parallel.h"
#include "image/formats/codec.h"

typedef struct {
    char *const *paths;
    size_t count;
    Decoding decoding; /* It must have a set. */

    /* Takes what it needs of one photograph. The first comes alone, on the caller's thread, and the
     * others in any order. All have the first one's size, and any may be coded. */
    bool (*use)(Context *ctx, void *job, size_t index, const Image *photograph);
    void *job;
} Series;

/* Warnings come in the photographs' order. */
bool read_series(Context *ctx, const Series *series, Progress progress);
