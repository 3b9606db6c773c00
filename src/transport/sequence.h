/* Many frames of a stage from one reading of its T. */
#pragma once

#include "transport/stage.h"

/* pictures[f] = T w_f, where `weights` is [frame][light][channel]. */
bool stage_relight_frames(Context *ctx, const StageTransport *T, const float *weights,
                          Image *const *pictures, size_t frames);
