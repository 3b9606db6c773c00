/* Lamps are found by their shadows and highlights. Whatever a smooth sky could explain is projected
 * out, and then each lamp in turn is moved to explain the most of what is left. */
#pragma once

#include "relight/match/response.h"

#include <lumat/match.h>

/* Declare it SCOPED(lamp_search_free). */
typedef struct {
    const LightResponse *A;
    float *basis; /* Orthonormal in each channel: the sky's columns, and then other lamps'. */
    size_t sky_count, basis_count;
    float *residual, *column;
    DistantLamp lamps[LUMAT_MOST_FOUND_LAMPS];
    size_t count;
} LampSearch;

/* `sky` has that many columns. */
bool lamp_search_new(Context *ctx, const LightResponse *A, const float *sky, size_t sky_count,
                     LampSearch *search);
void lamp_search_free(LampSearch *search);

/* Finds `count` lamps, or with 0, those that clearly show. They start from the lights of `coarse`.
 */
bool find_lamps(Context *ctx, LampSearch *search, const LightResponse *coarse, const float *wanted,
                size_t count);

/* Improves each one's direction, size and irradiance. `step` is the first that they try, in
 * radians.
 */
bool polish_lamps(Context *ctx, LampSearch *search, const float *wanted, float step);
