/* Light from all round, as many lights with no size (structured importance sampling, Agarwal et al.
 * 2003). Every pixel takes the same ones, so shadow rays are parallel and there is no grain. */
#pragma once

#include "base/math/vector.h"

#include <stdint.h>

typedef struct {
    Vec3 direction; /* From the scene file's origin. */
    Rgb irradiance; /* There. */
    Vec3 normal;    /* Of the surface that it lies on, if it is near. */
    float nearness; /* 1 / distance, and 0 if it is distant. */
    float spacing;  /* About the solid angle for each light in this part of the sky. */
    float variance; /* Of the directions that it stands for. */
} VirtualLamp;

/* A pixel's path k takes column k, so that the pixel takes each light once. */
typedef struct {
    VirtualLamp *lamps; /* [row][column] */
    uint32_t rows, columns;
    bool has_near;
} LightTable;

/* What lights one kind of pixel.
 *
 * Most pixels see all of a small source or none of it. So each is first lit by one row of scouts, a
 * little wider than the source. Only where those are partly hidden do its many parts replace them.
 */
typedef struct {
    LightTable wide, scouts, fine;
    LightTable exits; /* For the ends of walks, each of which must take a fair sample. */
} DirectLights;

/* A lobe that is only a few lights wide would show them as dots. So rays that sample the BSDF take
 * over as its density times their spacing goes from the first of these to the second. */
#define LIGHTS_SUFFICE 0.1f
#define RAYS_TAKE_ALL 0.5f
#define WIDEST_SPACING 0.05f

/* The radius of a small source's scouts, in standard deviations of its directions. */
#define SCOUT_REACH 1.7f

enum { SPOT_PARTS = 256, SPOT_SCOUTS = 16, SPOT_QUARTERS = 4 };

/* A small, distant source, whose shadows are too sharp for any dome. */
typedef struct {
    Rgb irradiance;
    float share; /* That over the irradiance of the picture's brightest surface. */

    /* Directions, by axis. The parts have equal energy, and any power of 2 of the first ones cover
     * it evenly. The scouts reach a little past its rim. */
    float parts[3][SPOT_PARTS], scouts[3][SPOT_SCOUTS];

    /* The first `edge_rays` parts again, starting with those on their outline. If a straight edge
     * hides any of them, it hides one of those. */
    float rim_first[3][SPOT_PARTS];

    /* Surfaces are shaded under the means of its quarters, or under its own if it is tiny. */
    Vec3 means[SPOT_QUARTERS];
    uint32_t mean_count;

    uint32_t edge_rays; /* The most for a uniform pixel in a shadow's edge. */
    uint32_t exit_rays; /* The same for a cell of exits. */
    DirectLights plain;
} Spot;
