/* Light between two pinhole devices.
 *
 * A path between them can be found in two ways: a walk from either, linked to the other. Only the
 * walk from a device gets through glass or off a mirror next to it. Where both can, multiple
 * importance sampling shares the path between them. The shares look at the path's two end vertices
 * alone, which is where the two ways differ most. */
#pragma once

#include "trace/walk.h"

/* A vertex, as a device sees it. */
typedef struct {
    Vec2 film;
    uint32_t pixel;
    Rgb value;     /* beta f cos / (d^2 cos^3): times an intensity on axis, it is a radiance. */
    float density; /* Of first vertices per unit area here, at one walk per pixel. */
    Rgb f;
} Link;

/* All but the shadow ray. False if no light can pass. */
bool link_to(const Walk *walk, const Pinhole *device, Link *link);
Ray link_ray(const Walk *walk, const Pinhole *device);

/* How strongly the BSDF's value `f` favours its pair of directions. Diffuse gives 1 / pi. */
float peakedness(const Bsdf *bsdf, Rgb f);

/* The same for the bounce that the walk has just made. Infinite for mirror and glass. */
float bounce_peakedness(const Walk *walk);

/* How readily this walk's start is found from its own device. Call it at the first vertex, and
 * multiply it by bounce_peakedness() after the first bounce. */
float start_density(const Walk *walk, float walks_per_pixel);

/* The share of the linked path that counts for this walk. */
float link_share(const Walk *walk, float start, const Link *link, float other_walks_per_pixel);
