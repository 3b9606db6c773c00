/* A stage's picture under a lighting: a still, a preview or a sequence. */
#pragma once

#include "lighting/lighting.h"
#include "relight/light_stage.h"

/* Premultiplied RGBA, or RGB if the lighting has a background or a plate. */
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
