/* Polygons as triangles. */
#pragma once

#include "base/math/vector.h"
#include "base/memory.h"

/* Writes count - 2 triangles to `corners`, as places in `polygon`, which lists `count` vertices.
 * They are a fan round its first vertex, as in Mitsuba, unless that would fold over itself. */
bool triangulate(Context *ctx, const Vec3 *positions, const uint32_t *polygon, uint32_t count,
                 uint32_t *corners);
