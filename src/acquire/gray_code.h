/* Stripes that spell each projector pixel's position in Gray code.
 * The columns' bits come first, then the rows', from the highest, each followed by its inverse. */
#pragma once

#include "acquire/session.h"

typedef struct {
    int bits[2]; /* Of x and y. With fewer than the projector needs, the code repeats. */
    int lowest;  /* Bits below this one are not shown. */
} GrayCode;

/* The bits that tell this many positions apart. */
static inline int bits_for(uint32_t positions) {
    return positions > 1 ? 32 - __builtin_clz(positions - 1) : 0;
}

static inline GrayCode full_gray_code(Size projector) {
    return (GrayCode){{bits_for(projector.width), bits_for(projector.height)}, 0};
}

size_t gray_slide_count(GrayCode code);
void gray_draw(GrayCode code, Size projector, size_t index, uint8_t *slide);

/* What a camera pixel has read, along x and y. */
typedef struct {
    uint16_t position[2]; /* Decoded from all the bits that were shown, sure or not. */
    uint8_t unsure[2];    /* How many of the low bits were not shown, or were lost in noise. */
} Reading;

/* Photographs the code, which must be the method's next slides. One for each pixel, for free(). */
Reading *gray_read(Context *ctx, Session *session, GrayCode code);

/* The middle of the positions that the first `unsure` bits leave open. */
static inline float middle_of(uint32_t position, int unsure) {
    return (float)(position >> unsure << unsure) + (float)((1 << unsure) - 1) / 2;
}
