/* What a script must know of each frame's stage and lighting. A still is one frame. */
#pragma once

#include "export/nuke/syntax.h"
#include "lighting/lighting.h"
#include "relight/light_stage.h"

/* Declare it SCOPED(shot_free). */
typedef struct {
    KeyRange range;
    double *weights;   /* [frame][light][channel] */
    double *rotations; /* [frame] */
    double *positions; /* [frame][axis] */
    double scale;
    bool dome_only;
    bool has_traced_light, is_compressed; /* In any frame. */
} Shot;

bool shot_start(Context *ctx, KeyRange range, uint32_t lights, Shot *shot);
void shot_free(Shot *shot);

/* `frame` is from 0. It fails unless the stage could take the place of the `first`. */
bool shot_add(Context *ctx, Shot *shot, uint32_t frame, LightStage first, LightStage stage,
              const Lighting *lighting);
