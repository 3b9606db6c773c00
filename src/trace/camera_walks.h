/* The light that walks from the camera find, added to the film. */
#pragma once

#include "trace/exposure.h"

bool trace_camera(Context *ctx, const Exposure *exposure, Film *film, Progress progress);
