/* A part of a tile's light, such as what has bounced, at low rank. Its tolerance is local, so tiles
 * stay independent, and dark materials and dim corners keep their relative accuracy. */
#include "transport/compress/low_rank.h"

/* A light's RMS error lies about this far below the brightness of the tile, if it faced that light.
 */
static const double TOLERANCE_DB = 48;

/* Errors are measured on pictures that are clipped, at this many times that brightness. */
static const float HEADROOM = 64;

enum { FITS = 2 };

/* Each fit is a step of subspace iteration. All lights have one multiplier. */
static bool fit_within(Context *ctx, Planes exact, const float *normalisation, double budget,
                       LowRank *fit) {
    const size_t lights = exact.count;
    SCOPED_MEMORY float *lambdas = allocate(ctx, lights, sizeof(float));
    if (!lambdas)
        return false;
    for (size_t light = 0; light < lights; light++)
        lambdas[light] = (float)first_multiplier(lights, budget);
    for (int pass = 0; pass < FITS; pass++)
        if (!low_rank_refit(ctx, exact, &(ErrorMetric){normalisation, lambdas, normalisation[0]},
                            fit))
            return false;
    return true;
}

bool fit_part(Context *ctx, const StageSetup *setup, const Tile *tile, const float *part,
              LowRank *fit) {
    const size_t lights = setup->lights;
    const float values = covered_values(tile);
    const float white = HEADROOM * tile_brightness(tile, lights);
    if (!(white > 1e-20f && white < INFINITY) || largest_magnitude(part, lights * TILE_VALUES) == 0)
        return true;

    SCOPED_MEMORY Half *planes = allocate_lines(ctx, lights * TILE_VALUES * sizeof(Half));
    SCOPED_MEMORY float *scales = allocate(ctx, lights, sizeof(float));
    SCOPED_MEMORY float *normalisation = allocate(ctx, lights, sizeof(float));
    if (!planes || !scales || !normalisation)
        return false;
    for (size_t light = 0; light < lights; light++) {
        scales[light] = pack_tile_image(part + light * TILE_VALUES, planes + light * TILE_VALUES);
        normalisation[light] = white * setup->bounced_scales[light];
    }
    const double budget = values * pow(10, -TOLERANCE_DB / 10) / square(HEADROOM);
    if (!fit_within(ctx, (Planes){planes, scales, lights}, normalisation, budget, fit))
        return false;
    for (size_t k = 0; k < fit->rank; k++)
        fit->scales[k] *= white;
    return true;
}
