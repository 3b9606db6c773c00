/* A picture with sharp shadows and highlights, from a stage that holds its scene:
 *
 *     picture = T w(soft) + B w(hard) + the hard part's direct light, traced now
 *
 * B is T's bounced light. A glossy pixel traces all its direct light, and adds B w(soft + hard). */
#pragma once

#include "relight/light_stage.h"
#include "relight/lighting.h"

typedef struct {
    bool draft;
    uint32_t step; /* Of a draft. Only the pixels that kept_pixel() names are right. */
    bool keep_hits;
    Progress progress;
} SharpOptions;

/* The middle one of each `step` along a side is kept. */
static inline size_t kept_pixel(size_t k, size_t side, uint32_t step) {
    return (2 * k + 1) * side / (2 * divide_up(side, step));
}

/* Fills the stored tiles of an RGBA picture of the camera's size. */
bool relight_sharply(Context *ctx, const LightStage *stage, Lighting *lighting,
                     const SharpOptions *options, Image *picture);
