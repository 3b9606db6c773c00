/* The picture that a render's options ask for. */
#pragma once

#include "accel/world.h"
#include "base/parallel.h"

Image *render(Context *ctx, const World *world, const lumat_render_opts *opts, Progress progress);

/* Through box pixels, whatever the film says, and without alpha. */
Image *render_in_boxes(Context *ctx, const World *world, const lumat_render_opts *opts);
