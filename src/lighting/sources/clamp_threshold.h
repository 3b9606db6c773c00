/* How much of a panorama to leave to the dome.
 *
 * The dome's bands are as strong as the light that it takes, and they show against the brightest
 * surface in the picture. So it can take more of a sky that has a sun in it. */
#pragma once

#include "image/image.h"

typedef struct {
    float energy;   /* Of the soft part, over the most irradiance that any surface gets. */
    float radiance; /* Of the soft part, over the panorama's mean. */
} SoftLimits;

/* The highest r + g + b that keeps the soft part within both limits. */
float find_clamp_threshold(const Image *panorama, SoftLimits limits);
