/* Reprojects virtual lights to the subject. Each keeps its radiance and takes its new solid angle,
 * so a lamp's energy is right however small it becomes. Those that look large are split first. */
#pragma once

#include "lighting/set/view.h"

/* A virtual light as the subject sees it. */
typedef struct {
    Vec3 direction;
    Rgb flux;
    VirtualLight source;
} ReprojectedLight;

/* Declare it SCOPED(reprojected_lights_free). */
typedef LIST(ReprojectedLight) ReprojectedLights;

void reprojected_lights_free(ReprojectedLights *reprojected);

typedef struct {
    float widest; /* The largest angle that a light's edge may subtend, in radians. */
    bool texels;  /* Split each light to at most one texel of its probe. */
} SplitLimits;

/* Appends the visible ones among the set's virtual lights, from `first` up to `end`. */
bool reproject_lights(Context *ctx, const View *view, size_t first, size_t end, SplitLimits limits,
                      ReprojectedLights *reprojected);

/* Splats a reprojected light on the texels of the subject's panorama. */

typedef struct {
    size_t texel;
    Rgb radiance;
} TexelSplat;

typedef LIST(TexelSplat) TexelSplats;

/* Appends a splat for each texel that the light covers, by the area covered. Together they have its
 * flux. Neighbouring lights share their corners, so a large lamp shows no pattern. */
bool splat_reprojected_light(Context *ctx, const View *view, const ReprojectedLight *light,
                             Size size, TexelSplats *splats);
