/* A panorama as weights for a dome's lights. */
#pragma once

#include "dome/dome.h"
#include "image/image.h"

/* w_i = integral of L b_i over the sphere, divided by light i's solid angle. Fills r, g, b for
 * each light. `rotate` turns the panorama about +Y, in degrees. */
bool dome_weights(Context *ctx, const Dome *dome, const Image *panorama, float rotate,
                  float *weights);

/* The sum over the lights of weight times solid angle, in all three channels. */
double dome_energy(const Dome *dome, const float *weights);

/* The share of `whole` energy that the weights lack, because the dome has no light there. */
double share_outside(const Dome *dome, const float *weights, double whole);

/* The turned panorama, tone-mapped, with the dome's triangles and weights drawn over it. */
Image *dome_map(Context *ctx, const Dome *dome, const Image *panorama, float rotate);
