/* The panorama at the subject's position. */
#pragma once

#include "set/view.h"

/* `unseen` receives the share of the sphere that shows the fill. */
Image *localize(Context *ctx, const View *view, Size size, double *unseen);
