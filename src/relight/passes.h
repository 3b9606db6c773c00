/* A stage's picture for a compositor, with its shadow and its passes as layers. */
#pragma once

#include "relight/layers.h"
#include "relight/light_stage.h"
#include "relight/lighting.h"

/* With `passes`, it adds those that the stage can give. */
bool relight_layers(Context *ctx, LightStage stage, Lighting *lighting,
                    const lumat_layers_opts *opts, Layers *layers);
