/* Stripes that spell each projector pixel's position in Gray code.
 * The columns' bits come first, then the rows', from the highest, each followed by its inverse. */
#pragma once

#include "acquire/session/session.h"
#include "base/context.h"
#include "transport/projector/matrix.h"

#include <math.h>

typedef struct {
    int bits[2]; /* Of x and y. With fewer than the projector needs, the code repeats. */
    int lowest;  /* Bits below this one are not shown. */
} GrayCode;

static inline GrayCode full_gray_code(Size projector) {
    return (GrayCode){{bits_for(projector.width), bits_for(projector.height)}, 0};
}

size_t gray_slide_count(GrayCode code);
void gray_draw(GrayCode code, Size projector, size_t index, uint8_t *slide);

/* What a camera pixel has read, along x and y. */
typedef struct {
    uint16_t position[2];
} Reading;

/* Photographs the code, which must be the method's next slides. One for each pixel, for free(). */
Reading *gray_read(Context *ctx, Session *session, GrayCode code);

/* Slides that light one pixel in every `spacing` by `spacing`, at each shift in turn. */

static inline void lattice_draw(uint32_t spacing, Size projector, size_t shift, uint8_t *slide) {
    for (uint32_t y = 0; y < projector.height; y++)
        for (uint32_t x = 0; x < projector.width; x++)
            *slide++ = x % spacing == shift % spacing && y % spacing == shift / spacing;
}

/* Along one axis, the lit position that is nearest to `near`. It may be off the projector. */
static inline int lattice_nearest(uint32_t spacing, size_t phase, float near) {
    return (int)phase + (int)spacing * (int)floorf((near - (float)phase) / (float)spacing + 0.5f);
}
