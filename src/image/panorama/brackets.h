/* Photographs of one view at several exposures, made into one picture. Under shot noise, the best
 * estimate of a pixel is all its light over all its exposure. */
#pragma once

#include "image/image.h"

typedef struct {
    float exposure;
    float clips_at; /* Where it saturates. It may be infinite. */
} Bracket;

/* Cameras do not give exactly what they are asked for, a filter is in no tag, and some files stop
 * short of white. So this corrects each bracket as far as the pixels allow, and then makes the
 * middle exposure 1. An exposure of 0 is unknown. The photographs may be thinned alike. */
bool meter_brackets(Context *ctx, const Image *const *photographs, size_t count, Bracket *brackets);

/* A photograph counts fully until it nears saturation. */
static inline float bracket_weight(Bracket bracket, Rgb value) {
    const float shoulder = 0.7f, clipped = 0.92f; /* JPEG's ringing reaches about this far down. */
    return clamp_f((clipped - largest(value) / bracket.clips_at) / (clipped - shoulder), 0, 1);
}

/* Declare it SCOPED(merge_free). */
typedef struct {
    Image *sums;     /* Of light, and in the fourth channel of exposure. */
    Image *shortest; /* It stands in where all the others clip. */
    Bracket shortest_bracket;
} Merge;

void merge_free(Merge *merge);

/* It takes the photograph, which is RGB. */
bool merge_add(Context *ctx, Merge *merge, Image **photograph, Bracket bracket);

/* Sets a mark for each pixel that clips even in the shortest exposure, and leaves the others. */
Image *merge_finish(Merge *merge, uint8_t *clipped);

/* By their EXIF settings. It is as bright as the middle exposure, and in the working space. */
Image *merge_exposures(Context *ctx, const char *const *paths, size_t count);
