/* One pass of a stage under a lighting: the lighting's weights w, then T w, sharp or predicted. */
#pragma once

#include "relight/sharp.h"

/* The lighting's own weights alone are always a plain product. */
bool is_sharp(LightStage stage, const Lighting *lighting);
bool is_predicted(LightStage stage, const Lighting *lighting);

/* It is neither of those, and has no ground to take out. */
bool is_plain_product(LightStage stage, const Lighting *lighting);

/* r, g, b for each light. `coverage` may be NULL. */
bool find_weights(Context *ctx, LightStage stage, const Lighting *lighting, float *weights,
                  Coverage *coverage);

void warn_of_idle_scale(Context *ctx, LightStage stage, Lighting *lighting);

/* Fills the stored tiles of an RGBA picture. Any ground is in its colour and in its alpha. */
bool fill_pass(Context *ctx, LightStage stage, Lighting *lighting, const SharpOptions *options,
               Image *picture);
