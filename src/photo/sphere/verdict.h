/* Whether a circle is a sphere's outline, by the lights that it gives. */
#pragma once

#include "photo/lamps/lamps.h"
#include "photo/sphere/highlight.h"
#include "photo/sphere/reflection.h"

typedef struct {
    const SphereCamera *camera;
    Outline outline;
    const Greys *crops;
    Outline in_crops;
    const Highlight *highlights;
} FoundSphere;

/* Fails if they do not explain its shadow, and the shading of the rest of the picture. It changes
 * the samples. */
bool check_sphere(Context *ctx, const char *folder, const FoundSphere *sphere,
                  LampSamples *samples);
