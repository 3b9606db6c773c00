/* Polygons as triangles. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

/* Writes count - 2 triangles to `corners`, as places in `polygon`, which lists `count` vertices.
 * They are a fan round its first vertex, as in Mitsuba, unless that would fold over itself.
 * `scratch` has room for `count` numbers. */
void triangulate(const Vec3 *positions, const uint32_t *polygon, uint32_t count, uint32_t *scratch,
                 uint32_t *corners);
