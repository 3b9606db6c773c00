/* The bounced part of T as a product U G V'.
 *
 * G holds the light between patches. U and V interpolate it to pixels, and scale each pixel so that
 * the product has the right row and column sums. So texture and contact shadows stay sharp in the
 * primal picture and in the dual. */
#pragma once

#include "capture/patches.h"
#include "transport/projector.h"

/* One device's side of the product. */
typedef struct {
    const Patches *patches;
    const Rgb *totals; /* Each pixel's bounced light, summed over the other device. */
    size_t pixels;
} Margin;

/* `between` has a row for each projector patch, and a column for each camera patch. */
bool bounced_term(Context *ctx, const Rgb *between, const Margin *camera, const Margin *projector,
                  Term *term);
