/* The picture that a render's options ask for. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/accel/world.h"
#include "trace/render/camera_paths.h"

Image *render(Context *ctx, const World *world, const lumat_render_opts *opts, Progress progress);

/* Through box pixels, whatever the film says, and without alpha. */
Image *render_in_boxes(Context *ctx, const World *world, const lumat_render_opts *opts);

/* Traces a picture, with paths from the camera and from each projector. */
Image *trace_picture(Context *ctx, RenderJob *job, Progress progress);
