/* Circles whose edge stays in place from photograph to photograph. */
#pragma once

#include "sphere/grey.h"

enum { LEAST_RADIUS = 6 };

typedef struct {
    Outline outline;
    float edge; /* About the share of it that is seen. */
} Circle;

typedef LIST(Circle) Circles;

/* Of any size from the least, with at least this much edge. The most complete come first. */
bool find_circles(Context *ctx, const Greys *photographs, float least_edge, Circles *circles);
