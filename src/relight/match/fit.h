/* The strengths x >= 0 of some sources, in each channel, that minimise
 *
 *     |C x - wanted|^2 + sum over sources of (smooth |d_i - d_neighbour|^2
 *                                             + share_i (colour |d_i - its mean|^2 + pull |d_i|^2))
 * / (floor_i + x_i)
 *
 * C has each source's column, and d is the change from its start. So sources that the picture
 * hardly sees follow their neighbours and keep their colour, and bright ones are the freest to
 * change. */
#pragma once

#include "relight/match/response.h"

typedef struct {
    Rgb start;
    float share; /* Of all the light, at a strength of 1. */
    float floor;
} Unknown;

typedef struct {
    float smooth, colour, pull;

    /* If set, the three are multiples of the squared residual, or of this if it is larger. So the
     * worse the subject explains the picture, the less is read into it. */
    float least_residual;
} Priors;

/* Declare it SCOPED(light_fit_free). */
typedef struct {
    const LightResponse *A;
    size_t count, capacity, blocks;
    size_t multiplied; /* The Gram matrix is right for this many of the first unknowns. */
    Unknown *unknowns;
    LIST(uint32_t) neighbours; /* In pairs. */
    float *columns;            /* [channel][block of TILE_VALUES rows][unknown][row] */
    float *gram;               /* [channel][unknown][unknown] */
    float *x;                  /* [channel][unknown] */
    float residual;            /* Its squared length, or 0 before the first round. */
} LightFit;

bool light_fit_new(Context *ctx, const LightResponse *A, size_t capacity, LightFit *fit);
void light_fit_free(LightFit *fit);

/* Sets unknown i, which may be the next. Its column is `unit` times this one. */
void set_unknown(LightFit *fit, size_t i, Unknown unknown, const float *column, Rgb unit,
                 Rgb guess);

/* Makes neighbours of the unknowns from `first` on, as a dome's lights are. */
bool link_unknowns(Context *ctx, LightFit *fit, size_t first, const Dome *dome);

/* Improves x, in rounds that each weigh the priors anew. */
bool solve_fit(Context *ctx, LightFit *fit, const float *wanted, Priors priors, int rounds);

static inline Rgb strength_of(const LightFit *fit, size_t i) {
    return (Rgb){fit->x[i], fit->x[fit->capacity + i], fit->x[2 * fit->capacity + i]};
}

/* column += factor C x, over the unknowns before `end`. */
void add_fitted(const LightFit *fit, size_t end, float factor, float *column);
