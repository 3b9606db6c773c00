/* A picture from a stage of photographs:
 *
 *     picture = T w(all other light) + each lamp and each sun, predicted alone */
#pragma once

#include "relight/sharp.h"

/* `weights` are the lighting's, but for its lamps. It spoils them. */
bool relight_by_prediction(Context *ctx, LightStage stage, Lighting *lighting,
                           const SharpOptions *options, float *weights, Image *picture);
