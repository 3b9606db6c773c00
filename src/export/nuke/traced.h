/* What a sum of basis images lacks of the relit subject: sharp shadows, and a ground taken out. */
#pragma once

#include "lighting/lighting.h"
#include "relight/light_stage.h"

/* False if that is nothing, under any light. */
bool has_traced_light(LightStage stage, const Lighting *lighting);

/* An EXR of the subject less T w, in colour and in alpha. A ground's shadow is a layer. */
bool export_traced(Context *ctx, LightStage stage, Lighting *lighting, bool half, const char *path);
