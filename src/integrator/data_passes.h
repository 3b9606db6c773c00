/* What each pixel sees of the subject's surface, for a compositor. */
#pragma once

#include "accel/world.h"

typedef enum { DATA_ALBEDO, DATA_NORMAL, DATA_POSITION, DATA_DEPTH, DATA_PASSES } DataPass;

/* Fills RGB images of the camera's size. Albedo and normal are means over the pixel, and so are
 * premultiplied. Position and depth are those of its nearest surface. Depth is along the camera's
 * axis. */
bool trace_data_passes(Context *ctx, const World *world, const Pinhole *camera,
                       Image *const images[DATA_PASSES]);
