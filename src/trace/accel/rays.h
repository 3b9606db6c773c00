/* Rays in lanes, and what they hit. */
#pragma once

#include "base/math/lanes_math.h"
#include "trace/accel/world.h"

typedef struct {
    Vector origin, direction;
    Float near, far;
} Rays;

typedef struct {
    UInt shape, triangle;
    Point2 weights; /* Barycentric, for the second and third corners. */
    Float distance;
    UInt instance; /* From 1 in the scene's list, and 0 is none. */
} Hits;

/* Coherent rays are close together and nearly parallel. */
typedef enum { INCOHERENT, COHERENT } Coherence;

/* The active lanes that hit something. */
#define rays_intersect PER_ISA(rays_intersect)
Mask rays_intersect(const World *world, const Rays *rays, Mask active, Coherence coherence,
                    Hits *hits);

/* The active lanes that have nothing in their way, but for clear meshes that the listener lets them
 * pass. */
#define rays_crossing PER_ISA(rays_crossing)
Mask rays_crossing(const World *world, const Rays *rays, Mask active, Coherence coherence,
                   Crossings crossings);

/* The active lanes that have nothing at all in their way. */
INLINE Mask rays_unoccluded(const World *world, const Rays *rays, Mask active,
                            Coherence coherence) {
    return rays_crossing(world, rays, active, coherence, (Crossings){0});
}
