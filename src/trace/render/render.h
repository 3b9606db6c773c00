/* The picture that a render's options ask for. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/accel/world.h"
#include "trace/render/camera_paths.h"

/* They take the place of all the scene's own. */
typedef struct {
    const Emitter *emitters;
    size_t count;
    bool shows_sky;
} OtherLights;

/* `others` may be NULL. */
Image *render(Context *ctx, const World *world, const lumat_render_opts *opts,
              const OtherLights *others, Progress progress);

/* Through box pixels, whatever the film says, and without alpha. */
Image *render_in_boxes(Context *ctx, const World *world, const lumat_render_opts *opts);

/* Traces a picture, with paths from the camera and from each projector. */
Image *trace_picture(Context *ctx, RenderJob *job, Progress progress);
