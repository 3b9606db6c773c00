/* A stage's picture under a lighting: the lighting's weights w, then T w, then the background. */
#pragma once

#include "relight/lighting.h"
#include "transport/stage.h"

typedef struct {
    const StageTransport *T;
    const Dome *dome;
} LightStage;

/* Premultiplied RGBA, or RGB if the lighting has a background. */
Image *relight_picture(Context *ctx, LightStage stage, Lighting *lighting);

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
