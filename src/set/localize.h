/* The panorama at the subject's position. */
#pragma once

#include "set/view.h"

/* The directions within an angle of an axis. */
typedef struct {
    Vec3 axis;
    float angle;
} Cone;

#define WHOLE_SPHERE ((Cone){{0, 1, 0}, PI})

/* Texels outside the cone may be left black, and then cost nothing. `unseen` receives the share of
 * the sphere that shows the fill. */
Image *localize(Context *ctx, const View *view, Size size, Cone cone, double *unseen);
