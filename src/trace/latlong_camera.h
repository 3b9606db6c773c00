/* A camera that sees the whole sphere from one point, as a panorama in the world's axes. */
#pragma once

#include "image/panorama.h"
#include "trace/walk.h"

/* Gives a walk that has just started the ray of its place on such a film. Places in a texel are
 * warped to be uniform by solid angle, so that the texel is its cell's mean radiance. */
static inline void aim_latlong(Walk *walk) {
    const Size size = walk->device->size;
    const double row = floorf(walk->film.y), per_row = M_PI / size.height;
    const double top = cos(row * per_row), bottom = cos((row + 1) * per_row);
    const double theta = acos(top + (bottom - top) * (walk->film.y - row));
    const Vec2 uv = {walk->film.x / (float)size.width, (float)(theta / M_PI)};
    walk->ray = (Ray){walk->device->position, latlong_direction(uv), 0, INFINITY};
}
