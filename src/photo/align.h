/* Finds the photographs that the camera or the subject has moved for. */
#pragma once

#include "photo/lamps/lamps.h"
#include "photo/scratch.h"

/* For each photograph: how many pixels right and down its picture has gone, or 0. `gains` are their
 * lamps' strengths. One with a gain of 0 is not looked at. */
bool find_shifts(Context *ctx, const Scratch *scratch, const LampSamples *samples,
                 const Nearness *nearness, const float *gains, Vec2 *shifts);

/* A photograph, moved back by its shift. */
Image *shifted_back(Context *ctx, const Scratch *scratch, size_t photograph, Vec2 shift);
