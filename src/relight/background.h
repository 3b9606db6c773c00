/* Puts a subject and its shadow on the lighting's plate, or before its environment. */
#pragma once

#include "lighting/lighting.h"
#include "relight/light_stage.h"

static inline bool has_background(const Lighting *lighting) {
    return lighting->plate || lighting->background;
}

/* All three have one size, which may be less than the camera's. `shadow` may be NULL, and `result`
 * may be the subject. A set is seen at about the size `seen`, or in full if that is 0. */
bool fill_background(Context *ctx, LightStage stage, Lighting *lighting, Size seen,
                     const Image *subject, const Image *shadow, Image *result);

/* The same, as a new RGB image. */
Image *over_background(Context *ctx, LightStage stage, Lighting *lighting, const Image *subject,
                       const Image *shadow);
