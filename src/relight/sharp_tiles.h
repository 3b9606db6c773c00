/* The tiles of a sharp picture: their traced light, and its sum with the stage's. */
#pragma once

#include "lighting/sources/frame_light.h"
#include "relight/hit_cache.h"
#include "transport/stage/stage.h"

typedef struct {
    const StageTransport *T;
    FirstHitsJob tracing;
    const FrameLight *light;
    HitCache *cache;
    const bool *wanted_columns, *wanted_rows;

    /* A pixel of each kind takes T and the bounced light under weights of its own. */
    StageProduct whole[PIXEL_KINDS], bounced[PIXEL_KINDS];
    Image *picture;
} SharpFrame;

bool fill_sharp_tiles(Context *ctx, const SharpFrame *frame, Progress progress);
