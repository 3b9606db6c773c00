/* A stage's picture, parted into the subject and its shadow on the ground.
 *
 * The shadow is the ground's light over what it would have with no subject. It is 1 far away, and
 * above 1 where the subject throws light on it. Over a plate,
 *
 *     picture = subject + (1 - alpha) shadow plate */
#pragma once

#include "relight/relighter.h"

/* Fills the stored tiles of an RGBA picture. `shadow` receives a new RGB image, unless the stage
 * has no ground. */
bool fill_subject(Context *ctx, Relighter *relighter, const Lighting *lighting,
                  FrameOptions options, Image *subject, Image **shadow);
