/* Light between two pinhole devices.
 *
 * A path between them can be found in two ways: a path from either, linked to the other. Only the
 * path from a device gets through glass or off a mirror next to it. Where both can, multiple
 * importance sampling shares the path between them. The shares look at the path's two end vertices
 * alone, which is where the two ways differ most. */
#pragma once

#include "integrator/path.h"

/* A vertex, as a device sees it. */
typedef struct {
    Vec2 film;
    uint32_t pixel;
    Rgb value;     /* beta f cos / (d^2 cos^3): times an intensity on axis, it is a radiance. */
    float density; /* Of first vertices per unit area here, at one path per pixel. */
    Rgb f;
} Connection;

/* All but the shadow ray. False if no light can pass. */
bool connect_to(const Path *path, const Pinhole *device, Connection *link);
Ray shadow_ray_to(const Path *path, const Pinhole *device);

/* How strongly the BSDF's value `f` favours its pair of directions. Diffuse gives 1 / pi. */
float peakedness(const Bsdf *bsdf, Rgb f);

/* The same for the bounce that the path has just made. Infinite for mirror and glass. */
float bounce_peakedness(const Path *path);

/* How readily this path's start is found from its own device. Call it at the first vertex, and
 * multiply it by bounce_peakedness() after the first bounce. */
float start_density(const Path *path, float paths_per_pixel);

/* The share of the linked path that counts for this path. */
float connection_weight(const Path *path, float start, const Connection *link,
                        float other_paths_per_pixel);
