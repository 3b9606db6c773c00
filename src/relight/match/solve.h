/* The three ways to find a lighting whose bins are the wanted ones. */
#pragma once

#include "relight/match/fit.h"
#include "relight/match/lamp_search.h"

/* The rows of A and of `wanted` are weighted so that squared errors can simply be added. */
typedef struct {
    const LightResponse *A;
    const float *wanted;
    const Lighting *start;
    uint32_t new_lamps;
    bool is_stroke;
} LightProblem;

/* A lighting's value, and the memory of the parts that were found. Start `value` as the old one,
 * and declare it SCOPED(found_light_free). */
typedef struct {
    lumat_lighting_value value;
    double gain, tint[3];
    LIST(lumat_lamp) lamps;
    lumat_rgb gel[BASE_LIGHTS], fill[BASE_LIGHTS];
} FoundLight;

static inline void found_light_free(FoundLight *found) { free(found->lamps.items); }

/* As lumat_find has them. Each adds the bins under its lighting to `predicted`. */
typedef bool LightSolver(Context *ctx, const LightProblem *problem, FoundLight *found,
                         float *predicted);
LightSolver solve_for_sky, solve_for_turn, solve_for_change;

/* The bins under a lighting. */
bool lighting_column(Context *ctx, const LightResponse *A, const Lighting *lighting, float *column);

/* What the solvers share. */

/* The cells of an environment with its gain, but no gel or fill. */
bool environment_cells(Context *ctx, const LightingEnvironment *environment, SkyCells *cells);

/* The radiance of an even sky that gives as much light as is wanted. No channel is 0. */
Rgb mean_radiance(const LightResponse *hats, const float *wanted);

/* The response to the hats of a geodesic dome, each at irradiance 1. */
bool coarse_response(Context *ctx, const LightResponse *A, uint32_t lights, LightResponse *coarse);

/* The hats of a sky that A can tell lamps apart from. A dome with few lights can tell none apart.
 */
static inline uint32_t smooth_hats(const LightResponse *A) {
    return A->dome->lights < 150 ? 0 : 42;
}

/* Finds the problem's new lamps, beside a sky of this many hats. With none asked for, it finds
 * those that clearly show. */
bool search_for_lamps(Context *ctx, const LightProblem *problem, const LightResponse *coarse,
                      const float *wanted, uint32_t hats, LampSearch *search);

/* Fits the unknowns that are there together with the search's lamps, which it then improves. */
bool fit_with_lamps(Context *ctx, const LightProblem *problem, LampSearch *search, Rgb radiance,
                    Priors priors, LightFit *fit);

/* These store what was found, to four digits. The lamps are turned back by `rotate`. */
bool keep_lamps(Context *ctx, const LampSearch *search, double rotate, FoundLight *found);
void keep_gain(Rgb gain, FoundLight *found);
void keep_colour(double kept[3], Rgb colour);
