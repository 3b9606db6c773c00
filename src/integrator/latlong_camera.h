/* A camera that sees the whole sphere from one point, as a panorama in the world's axes. */
#pragma once

#include "image/panorama.h"
#include "integrator/path.h"

/* Gives a path that has just started the ray of its place on such a film. Places in a texel are
 * warped to be uniform by solid angle, so that the texel is its cell's mean radiance. */
static inline void aim_latlong(Path *path) {
    const Size size = path->device->size;
    const double row = floorf(path->film.y), per_row = M_PI / size.height;
    const double top = cos(row * per_row), bottom = cos((row + 1) * per_row);
    const double theta = acos(top + (bottom - top) * (path->film.y - row));
    const Vec2 uv = {path->film.x / (float)size.width, (float)(theta / M_PI)};
    path->ray = (Ray){path->device->position, latlong_direction(uv), 0, INFINITY};
}
