/* A dome's weights at the subject's position, with no panorama in between. */
#pragma once

#include "dome/dome.h"
#include "set/view.h"

/* Fills r, g, b for each light. `rotate` turns the lighting about +Y, in degrees. `unseen` receives
 * the share of the dome that shows the fill. */
bool set_weights(Context *ctx, const View *view, const Dome *dome, float rotate, float *weights,
                 double *unseen);
