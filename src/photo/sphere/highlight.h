/* A lamp's highlight on a sphere: a spot that is brighter than all that lies round it. */
#pragma once

#include "photo/sphere/grey.h"

typedef struct {
    Vec2 place; /* In the unit circle. */
    float strength;
    float rival; /* The strength of the next spot. */
    float level; /* Of the sphere's middle. */
    bool is_clear;
} Highlight;

/* Fills one for each photograph. What all of them have, such as a window, is ignored. */
bool find_highlights(Context *ctx, const Greys *photographs, const Outline *outline,
                     Highlight *highlights);

/* From 0 to 1: how like those of a dark or mirrored sphere they are. */
float sphere_likeness(const Highlight *highlights, size_t count);

/* Moves it on to the nearest edge. That may be up to about a tenth of its radius away. */
Outline fit_outline(const Greys *photographs, Outline outline);

/* Replaces a circle by the sphere's own outline, which may be from 0.6 to 1.6 times as large. */
bool find_contour(Context *ctx, const Greys *photographs, Outline *outline);

/* Contrast peaks on the dark side of an edge, so that contour lies a little inside a dark ball on a
 * bright ground. This moves it out. */
Outline settle_dark_outline(const Greys *photographs, Outline outline);
