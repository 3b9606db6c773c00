/* Traces a frame's light tile by tile, from first hits that are kept for the next frame. */
#pragma once

#include "relight/hit_cache.h"
#include "transport/stage/fine.h"

typedef struct TileTracing TileTracing;

/* Adds to the light of stored tile k. */
typedef bool (*TileShader)(Context *ctx, const TileTracing *tracing, size_t k,
                           const FirstHits *hits, TileLight *light);

struct TileTracing {
    const StageTransport *T;
    FirstHitsJob job;
    HitCache *cache;
    uint32_t step; /* Only the pixels that kept_pixel() names are traced. */

    /* A bit for each of the stage's kinds of pixel to trace, whose light is added to the pictures.
     * With none, every pixel is traced and its kind found, and the pictures' tiles are replaced. */
    unsigned kinds;

    TileShader shade;
    const void *state;
    Image *passes[PASS_COUNT]; /* RGBA. Any may be NULL. */
    Image *group;              /* It takes what PASS_ALL does. It may be NULL. */
};

bool trace_tiles(Context *ctx, const TileTracing *tracing, Progress progress);
