/* Puts a subject and its shadow on the lighting's plate, or before its environment. */
#pragma once

#include "lighting/lighting.h"
#include "relight/relighter.h"

/* All three have one size, which may be less than the camera's. `shadow` may be NULL, and `result`
 * may be the subject. A set is seen at about the size `seen`, or in full if that is 0. */
bool fill_background(Context *ctx, Relighter *relighter, const Lighting *lighting, Size seen,
                     const Image *subject, const Image *shadow, Image *result);

/* The same, as a new RGB image. Unless `size` is 0, the subject takes it before it meets a plate,
 * which so keeps its own detail. */
Image *composite(Context *ctx, Relighter *relighter, const Lighting *lighting, Size size,
                 const Image *subject, const Image *shadow);
