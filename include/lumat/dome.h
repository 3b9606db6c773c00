/* A dome of lights, and the weights that make it stand in for a panorama.
 *
 * Light i owns a hat function b_i: the barycentric coordinate of a direction in the dome triangle
 * that it passes through. Its solid angle is the integral of b_i, and its weight is the mean of
 * the panorama under b_i. */
#ifndef LUMAT_DOME_H
#define LUMAT_DOME_H

#include <lumat/image.h>

/* Threads may share a dome. */
typedef struct lumat_dome lumat_dome;

/* A subdivided icosahedron of 12, 42, 162, 642 or 2562 lights. 0 means 162. */
LUMAT_API lumat_status lumat_dome_new(lumat_context *ctx, uint32_t lights, lumat_dome **dome);

/* Any dome: x, y, z of a unit vector for each light, and three lights for each triangle,
 * counter-clockwise from outside. */
LUMAT_API lumat_status lumat_dome_of_triangles(lumat_context *ctx, const float *directions,
                                               uint32_t lights, const uint32_t *corners,
                                               uint32_t triangles, lumat_dome **dome);
LUMAT_API void lumat_dome_free(lumat_dome *dome);

LUMAT_API uint32_t lumat_dome_light_count(const lumat_dome *dome);

/* The unit vector from the subject to a light, which must be below the count. */
LUMAT_API void lumat_dome_direction(const lumat_dome *dome, uint32_t light, float direction[3]);
LUMAT_API double lumat_dome_solid_angle(const lumat_dome *dome, uint32_t light);

LUMAT_API uint32_t lumat_dome_triangle_count(const lumat_dome *dome);
LUMAT_API void lumat_dome_triangle(const lumat_dome *dome, uint32_t triangle, uint32_t corners[3]);

/* Draws the dome's triangles over the panorama, turned by `rotate` degrees about +Y, and each light
 * in its weight's colour. */
LUMAT_API lumat_status lumat_dome_map(lumat_context *ctx, const lumat_dome *dome,
                                      const lumat_image *panorama, float rotate, lumat_image **map);

#endif
