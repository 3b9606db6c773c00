/* Light from infinitely far, and directions chosen by its brightness. */
#pragma once

#include "light/distribution.h"
#include "scene/scene.h"

typedef struct {
    float top, depth; /* The height y of its upper edge, and how far below that its lower one is. */
    ShareGuide guide;
} SkyRow;

typedef struct {
    Environment environment;
    float *row_shares;   /* NULL unless there is a panorama with light in it. */
    float *texel_shares; /* Within each row. */
    SkyRow *rows;
    ShareGuide row_guide;
} Sky;

bool sky_new(Context *ctx, const Environment *environment, Sky *sky);
void sky_free(Sky *sky);

typedef struct {
    Vec3 direction;
    Rgb radiance;
    float pdf; /* Of sky_sample(), or 0 if the sky is not sampled. */
} SkyLight;

/* Texels are cells of constant radiance, as they are for a dome's weights. */
SkyLight sky_towards(const Sky *sky, Vec3 direction);
SkyLight sky_sample(const Sky *sky, Vec2 u);

/* The sky as it is looked at, directly or in a mirror: interpolated between texels. */
Rgb sky_seen(const Sky *sky, Vec3 direction);
