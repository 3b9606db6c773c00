/* Which circle in a set of photographs is a glossy sphere. */
#pragma once

#include "image/panorama/unwrap.h"
#include "photo/sphere/grey.h"

/* Its radius is 0 if none is. */
bool search_for_sphere(Context *ctx, const Greys *photographs, Outline *sphere);

/* Circles whose edge stays in place from photograph to photograph. */

enum { LEAST_RADIUS = 6 };

typedef struct {
    Outline outline;
    float edge; /* About the share of it that is seen. */
} Circle;

typedef LIST(Circle) Circles;

/* Of any size from the least, with at least this much edge. The most complete come first. */
bool find_circles(Context *ctx, const Greys *photographs, float least_edge, Circles *circles);

/* Finding a mirror ball in one photograph. */

/* It takes the options' circle and field of view, if they have them. A square picture in which no
 * ball stands out is taken to be filled by one. With `tells`, it warns of what it has found. */
bool find_mirror_ball(Context *ctx, const char *name, const Image *picture,
                      const lumat_unwrap_opts *opts, bool tells, MirrorBall *ball);
