/* A camera that the caller places, or that a tracker has solved. */
#pragma once

#include "scene/opening.h"

static inline Point point_at(const double *xyz, Point fallback) {
    return xyz ? (Point){{xyz[X], xyz[Y], xyz[Z]}} : fallback;
}

/* With +Y up, or -Z if it looks along Y. */
bool aim_lens(Context *ctx, const char *scene, Point eye, Point target, Lens *lens);

/* Gives a lens the options' .chan file in their frame, and then their field of view, if they have
 * them. */
bool follow_shot(Context *ctx, const lumat_scene_opts *opts, Lens *lens);
