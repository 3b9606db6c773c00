/* The straight stretch between two vertices. It may cross media, and surfaces that let light pass:
 * panes, holes in masks and null surfaces. Those make no vertex, and do not count toward the depth.
 */
#pragma once

#include "trace/path/vertex.h"

/* The world has none of them. */
static inline bool is_plain(const World *world) {
    return !(world->bsdf_flags & BSDF_SEE_THROUGH) && world->scene->media.count == 0;
}

INLINE UInt materials_hit(const World *world, const Hits *hits, Mask lanes) {
    return gather_uints(world->material_of, (UInt)lanes & hits->shape);
}

#define find_vertices_slowly PER_ISA(find_vertices_slowly)
Mask find_vertices_slowly(const World *world, Paths *paths, Mask live, Coherence coherence,
                          UInt *queues);

/* Takes each path to its next vertex, and names that one's queue. Returns those that have one. */
INLINE Mask find_vertices(const World *world, Paths *paths, Mask live, Coherence coherence,
                          UInt *queues) {
    if (!is_plain(world))
        return find_vertices_slowly(world, paths, live, coherence, queues);
    const Mask hit = rays_intersect(world, &paths->ray, live, coherence, &paths->hit);
    *queues = materials_hit(world, &paths->hit, hit);
    return hit;
}

/* Starts the paths' rays behind any shapes that emit and that they meet first. */
#define skip_lamps PER_ISA(skip_lamps)
void skip_lamps(const World *world, Paths *paths, Mask lanes);

/* Takes paths along their whole rays, and dims them on the way. Returns those that reach the end.
 * The `blocked` ones have the hit that stopped them. */
#define cross_segment PER_ISA(cross_segment)
Mask cross_segment(const World *world, Paths *paths, Mask lanes, Coherence coherence,
                   Mask *blocked);

#define transmit_slowly PER_ISA(transmit_slowly)
Mask transmit_slowly(const Vertex *v, const Rays *rays, Mask lanes, Coherence coherence,
                     Spectrum *L);

/* For shadow rays from a vertex: the lanes that light gets along. It dims `L` in those. */
INLINE Mask transmit(const Vertex *v, const Rays *rays, Mask lanes, Coherence coherence,
                     Spectrum *L) {
    return is_plain(v->world) ? rays_unoccluded(v->world, rays, lanes, coherence)
                              : transmit_slowly(v, rays, lanes, coherence, L);
}

/* The lanes whose first hit may let light through, straight or bent. */
#define meets_clear_surface PER_ISA(meets_clear_surface)
Mask meets_clear_surface(const World *world, const Rays *rays, Mask lanes);
