/* A blur whose cost does not depend on its width, and which can stop at edges
 * (Gastal and Oliveira 2011). */
#pragma once

#include "base/context.h"
#include "base/math/vector.h"

/* `width` is the standard deviation. If `edges` is set, it gives for each pixel the share of the
 * blur that passes to its left and upper neighbours. */
bool blur(Context *ctx, Vec3 *pixels, Size size, float width, const Vec2 *edges);
