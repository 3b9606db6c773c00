/* A picture with sharp shadows and highlights, from a stage that holds its scene:
 *
 *     picture = T w(soft) + B w(hard) + the hard part's direct light, traced now
 *
 * B is T's bounced light. A glossy pixel traces all its direct light, and adds B w(soft + hard). */
#pragma once

#include "lighting/lighting.h"
#include "relight/light_stage.h"

/* How a frame lights level ground that has nothing on it. */
typedef struct {
    float *weights; /* The caller's. It receives those that the picture took T under. */
    Rgb irradiance; /* Of the traced light, at the scene's origin. */
    bool varies;    /* Some of that comes from near lamps. */
} OpenGround;

typedef struct {
    bool draft;
    uint32_t step; /* Of a draft. Only the pixels that kept_pixel() names are right. */
    bool keep_hits;
    Progress progress;
    Pass pass;        /* Any but PASS_ALL is right only where pass_is_needed(). */
    bool unshadowed;  /* Give only the traced light, as if nothing hid it, in every pixel. */
    bool has_warned;  /* find_weights() has been called for this lighting already. */
    OpenGround *open; /* Filled, if it is set. */
} SharpOptions;

/* Fills the stored tiles of an RGBA picture of the camera's size. */
bool relight_sharply(Context *ctx, const LightStage *stage, Lighting *lighting,
                     const SharpOptions *options, Image *picture);

/* `weights` are the lighting's, but for its lamps. It spoils them. */
bool relight_by_prediction(Context *ctx, LightStage stage, Lighting *lighting,
                           const SharpOptions *options, float *weights, Image *picture);
