/* Slides that light one pixel in every `spacing` by `spacing`, at each shift in turn. */
#pragma once

#include "base/context.h"

#include <math.h>

static inline void lattice_draw(uint32_t spacing, Size projector, size_t shift, uint8_t *slide) {
    for (uint32_t y = 0; y < projector.height; y++)
        for (uint32_t x = 0; x < projector.width; x++)
            *slide++ = x % spacing == shift % spacing && y % spacing == shift / spacing;
}

/* Along one axis, the lit position that is nearest to `near`. It may be off the projector. */
static inline int lattice_nearest(uint32_t spacing, size_t phase, float near) {
    return (int)phase + (int)spacing * (int)floorf((near - (float)phase) / (float)spacing + 0.5f);
}
