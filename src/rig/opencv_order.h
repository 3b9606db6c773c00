/* OpenCV's Gray codes are lumat's, but programs put the black and white frames where they like. */
#pragma once

#include "acquire/plan.h"
#include "image/codec.h"

/* Finds those two frames by their brightness, and moves them to the front. */
bool move_flat_frames_first(Context *ctx, const char *folder, Decoding decoding, const Plan *plan,
                            Names *names);
