/* A dome's lights with their hats as their shapes, so that they tile the sphere.
 *
 * A vertex finds them in two ways, which multiple importance sampling weighs: it aims once into
 * each of the dome's triangles, and its own bounce may leave for the sky. Either direction then
 * serves the three lights whose hats cover it. */
#pragma once

#include "dome/dome.h"
#include "integrator/path.h"

typedef struct {
    Vec3 direction;
    const uint32_t *lights; /* Three. */
    Vec3 hats;
    float density; /* Of aimed directions here, by solid angle. */
} SoftRay;

/* The direction in which one sample of every pixel aims into a triangle. Since all pixels share it,
 * their shadow rays are parallel, and soft shadows have no grain. */
SoftRay soft_ray_into(const Dome *dome, size_t triangle, uint32_t seed, uint32_t sample);

/* Adds to each light's sum what comes back along an aimed ray. `value` is beta f cos. */
void soft_light_aimed(const SoftRay *ray, Rgb value, float bounce_pdf, Rgb *sums);

/* The same for a path that has bounced and left the scene. */
void soft_light_met(const Dome *dome, const Path *path, Rgb *sums);
