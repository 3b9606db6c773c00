/* The direct light in a projector's T: for each camera pixel, the lobe round its brightest entry.
 */
#pragma once

#include "transport/projector.h"

/* Declare it SCOPED(separation_free). */
typedef struct {
    Image *direct, *bounced; /* They sum to T p. */
    Image *projector;        /* The lobe's centre as x and y, or -1 if there is none. */
} Separation;

/* A NULL pattern is white. */
bool separate(Context *ctx, const ProjectorTransport *T, const Image *pattern,
              Separation *separation);
void separation_free(Separation *separation);
