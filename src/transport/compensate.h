/* Radiometric compensation: the slide that makes the camera see a target. */
#pragma once

#include "transport/projector.h"

/* `target` is RGB at the camera's size. `error` receives the root mean square of what the camera
 * would still see wrong, over the target's. */
Image *compensating_slide(Context *ctx, const ProjectorTransport *T, const Image *target,
                          double *error);
