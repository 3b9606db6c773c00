/* Rays in homogeneous media. */
#pragma once

#include "trace/path/vertex.h"

/* Vertices in media are queued together, after every material's. */
static inline uint32_t medium_queue(const World *world) {
    return (uint32_t)world->scene->materials.count;
}

/* The medium of the first shape on its axis that names one, on the device's side. */
#define medium_around PER_ISA(medium_around)
uint32_t medium_around(const World *world, const Pinhole *device);

/* Dims `L` over these lengths, in the lanes that are in a medium. */
#define medium_attenuate PER_ISA(medium_attenuate)
void medium_attenuate(const World *world, UInt media, Float length, Mask lanes, Spectrum *L);

/* Samples how far each path flies, from its ray's `near` to its hit's distance at most. Returns
 * those that scatter, whose distance it shortens. */
#define medium_fly PER_ISA(medium_fly)
Mask medium_fly(const World *world, Paths *paths, Mask lanes);

/* vertex_prepare() for those. */
#define vertex_in_medium PER_ISA(vertex_in_medium)
void vertex_in_medium(Vertex *v);
