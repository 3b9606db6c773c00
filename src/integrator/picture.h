/* Traces a picture, with paths from the camera and from each projector. */
#pragma once

#include "integrator/camera_paths.h"

Image *trace_picture(Context *ctx, RenderJob *job, Progress progress);
