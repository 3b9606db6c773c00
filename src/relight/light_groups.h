/* The subject under each lamp alone, and under the rest of the light. */
#pragma once

#include "relight/layers.h"
#include "relight/subject.h"

/* Adds layers that sum to the subject, which must be this lighting's last picture. */
bool add_light_groups(Context *ctx, LightStage stage, Lighting *lighting, const Image *subject,
                      Progress progress, Layers *layers);
