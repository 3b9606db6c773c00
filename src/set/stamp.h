/* A gleam's light in the texels of the subject's panorama. */
#pragma once

#include "set/glare.h"

typedef struct {
    size_t texel;
    Rgb radiance;
} Stamp;

typedef LIST(Stamp) Stamps;

/* Appends a stamp for each texel that the gleam covers, by the area covered. Together they have its
 * flux. Neighbouring gleams share their corners, so a large lamp shows no pattern. */
bool stamp_gleam(Context *ctx, const View *view, const Gleam *gleam, Size size, Stamps *stamps);
