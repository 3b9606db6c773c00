/* Gauss-Newton steps on the lamps, with each pixel's own unknowns projected out (Golub and Pereyra
 * 1973). Fitting the two in turn would crawl, since a tilt of the subject nearly undoes a tilt of
 * the strengths. */
#pragma once

#include "photo/lamps/lamps.h"

/* Any further photographs are compared with the fit to these. */
enum { MOST_FITTED = 64 };

/* This tile's pixels have no say in the lamps, so that they can test them. */
enum { HELD_OUT_TILE = SAMPLE_TILES / 2 };

typedef struct {
    const LampSamples *samples;
    size_t count;
    const SampledPhotograph *fitted[MOST_FITTED];
    float directions[3 * MOST_FITTED];
    float trust[SAMPLE_TILES][TILE_PIXELS]; /* Dark pixels are mostly noise. */
} LampProblem;

typedef struct {
    float logs[MOST_FITTED]; /* Of the strengths. */
    Nearness nearness;
    float misfit;
} LampFit;

/* Improves a fit for at most this many steps. */
bool solve_lamps(Context *ctx, const LampProblem *problem, LampUnknowns unknowns, int steps,
                 LampFit *fit);

/* One tile of the problem, as it is if the fit is right. Free it with free(). */
typedef struct {
    Shading shading;
    Plane offsets, places; /* From the centre in widths, and from the origin in lamp distances. */
    Plane photographs[];   /* With the strengths and the falloff divided out. */
} LampTile;

LampTile *lamp_tile(Context *ctx, const LampProblem *problem, const LampFit *fit, size_t tile);

Shading near_shading(const Nearness *nearness, const float *directions, size_t count,
                     const Plane places);

/* Multiplies a photograph by a gain, and by the square of its lamp's distance from the places. */
void undo_falloff(const Shading *shading, float lift, Vec3 direction, Rgb gain, const Plane given,
                  Plane corrected);

static inline bool is_clipped(const SampledPhotograph *photograph, size_t tile, size_t pixel) {
    return photograph->clips_at > 0 &&
           largest(plane_rgb(photograph->tiles[tile], pixel)) > 0.98f * photograph->clips_at;
}

/* The unknowns that all lamps share. */
enum { CLOSENESS, LIFT, FRESNEL, SHARED_UNKNOWNS };

enum { PIXEL_UNKNOWNS = 5 };

/* One photograph's rows of the problem, each times the root of its weight. */
typedef struct {
    float trust[TILE_PIXELS]; /* The caller fills this. */
    float model[TILE_PIXELS]; /* Also the slope for the lamp's own logarithm. */

    /* That slope's parts along an orthonormal basis of the pixel's own slopes. */
    float absorbed[PIXEL_UNKNOWNS * TILE_PIXELS];

    /* These have those parts taken out. */
    float slopes[SHARED_UNKNOWNS][TILE_PIXELS], residual[TILE_PIXELS];
} Evidence;

/* For each pixel: the normal equation of its height in lamp distances, and its relative error. */
typedef struct {
    float A[TILE_PIXELS], b[TILE_PIXELS], error[TILE_PIXELS];
} PixelEvidence;

typedef bool FindEvidence(Context *ctx, const LampTile *tile, float lift, Evidence *evidence,
                          PixelEvidence *pixels);
DECLARE_PER_ISA(FindEvidence, find_evidence);
