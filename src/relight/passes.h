/* A stage's picture for a compositor, with its shadow and its passes as layers. */
#pragma once

#include "lighting/lighting.h"
#include "relight/layers.h"
#include "relight/light_stage.h"
#include "relight/subject.h"

/* With `passes`, it adds those that the stage can give. */
bool relight_layers(Context *ctx, LightStage stage, Lighting *lighting,
                    const lumat_layers_opts *opts, Layers *layers);

/* Adds layers that sum to the subject, which must be this lighting's last picture. */
bool add_light_groups(Context *ctx, LightStage stage, Lighting *lighting, const Image *subject,
                      Progress progress, Layers *layers);
