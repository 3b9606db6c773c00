/* A dome from lights in any arrangement. */
#pragma once

#include "dome/dome.h"

/* Lights nearer to each other than this, in radians, count as one. */
#define SAME_DIRECTION 1e-3f

/* Triangulates distinct unit directions, which must not all lie on one great circle. The dome
 * covers their convex hull, apart from gaps that are far wider than the lights' spacing. */
Dome *dome_of_hull(Context *ctx, const float *directions, uint32_t lights);
