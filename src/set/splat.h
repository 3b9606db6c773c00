/* Splats a reprojected light on the texels of the subject's panorama. */
#pragma once

#include "set/reproject.h"

typedef struct {
    size_t texel;
    Rgb radiance;
} TexelSplat;

typedef LIST(TexelSplat) TexelSplats;

/* Appends a splat for each texel that the light covers, by the area covered. Together they have its
 * flux. Neighbouring lights share their corners, so a large lamp shows no pattern. */
bool splat_reprojected_light(Context *ctx, const View *view, const ReprojectedLight *light,
                             Size size, TexelSplats *splats);
