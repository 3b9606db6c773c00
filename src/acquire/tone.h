/* The inverse of a camera's tone curve: from a picture's values to linear light. */
#pragma once

#include "base/vector.h"

enum { TONE_KNOTS = 12 };

/* light = value * (1 + correction), where the correction is piecewise linear in sqrt(value / top).
 * Zeroed, it changes nothing. */
typedef struct {
    float top;
    float corrections[TONE_KNOTS];
    float strength; /* Its largest change, as a fraction of white. */
} Tone;

/* A value's place among the knots, from 0 to just below the last. */
static inline float tone_place(const Tone *tone, float value) {
    return min_f(safe_sqrt(value / tone->top), 0.99999f) * (TONE_KNOTS - 1);
}

static inline float tone_undo(const Tone *tone, float value) {
    if (tone->strength == 0)
        return value;
    const float place = tone_place(tone, value), *knot = tone->corrections + (int)place;
    return value * (1 + knot[0] + (knot[1] - knot[0]) * (place - floorf(place)));
}

static inline Rgb tone_undo_rgb(const Tone *tone, Rgb value) {
    return (Rgb){tone_undo(tone, value[0]), tone_undo(tone, value[1]), tone_undo(tone, value[2])};
}
