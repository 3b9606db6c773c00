/* A sphere's outline, to a fraction of a pixel. */
#pragma once

#include "sphere/highlight.h"

/* Moves it on to the nearest edge. That may be up to about a tenth of its radius away. */
Outline fit_outline(const Greys *photographs, Outline outline);

/* A sphere on a table mirrors the table's horizon, as a circle of about 0.7 times its own radius.
 * On chrome that is the stronger edge. If `found` is that circle, this gives the true outline.
 * The highlights are those within `found`. */
Outline look_past_horizon(const Greys *photographs, const Highlight *highlights, Outline found);
