/* A stage's picture under a lighting: the lighting's weights w, then T w or its sharp form, then
 * the background. */
#pragma once

#include "relight/light_stage.h"
#include "relight/lighting.h"

/* Premultiplied RGBA, or RGB if the lighting has a background. */
Image *relight_picture(Context *ctx, LightStage stage, Lighting *lighting, bool keep_hits);

/* RGBA, which the lighting owns. */
const Image *relight_preview(Context *ctx, LightStage stage, Lighting *lighting,
                             const lumat_preview_opts *opts);

typedef struct {
    uint32_t frames;
    lumat_animate_fn animate;
    lumat_frame_fn deliver;
    void *user;
} Sequence;

/* `worst` receives the largest shares in any frame, unless it is NULL. */
bool relight_sequence(Context *ctx, LightStage stage, Lighting *lighting, const Sequence *sequence,
                      Coverage *worst);
