/* A shadow ray that smooth glass bends: manifold next event estimation (Hanika et al. 2015).
 *
 * It aims straight at the target, follows the refractions, and corrects its aim by Newton's method.
 * That is exact where one such path exists, as through panes, cases and the walls of bottles. Where
 * a lens gives several it finds one, and where the straight ray misses the glass it finds none. */
#pragma once

#include "trace/path/segment.h"

/* The bounces that such a ray follows. */
INLINE Mask refracts_in_glass(const Vertex *v, const Bounce *bounce) {
    return v->bsdf->model == BSDFS[BSDF_DIELECTRIC]
               ? v_dot(bounce->direction, v->frame.n) * v->wo.z < 0
               : NO_LANES;
}

typedef struct {
    Vector place; /* A point, or the direction to it if it is distant. */
    Mask is_distant;
    int32_t max_depth; /* Of the whole path. Each refraction counts. */
} Target;

typedef struct {
    Mask found;
    Vector wi;     /* From the vertex. */
    Rays last;     /* The stretch that ends at the target. */
    Spectrum gain; /* Its light, over what a clear straight ray would bring. */
} Refracted;

/* False if no lane has such a path. */
#define refract_to PER_ISA(refract_to)
bool refract_to(const Vertex *v, const Target *target, Mask lanes, Refracted *path);
