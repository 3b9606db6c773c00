/* The light that paths from the camera find, added to the film. */
#pragma once

#include "integrator/exposure.h"

bool trace_camera(Context *ctx, const Exposure *exposure, Film *film, Progress progress);

/* The same for some of the pixels, on this thread. */
void trace_window(const Exposure *exposure, Film *film, size_t left, size_t top, size_t width,
                  size_t height);
