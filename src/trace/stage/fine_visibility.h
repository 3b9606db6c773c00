/* Which of a geodesic dome's lights a whole tile sees, or does not, from coarse to fine.
 *
 * A light needs no rays if every vertex sees both of its parents, and so do a few scouts from all
 * over the tile. The same holds if all of those are hidden. */
#pragma once

#include "trace/stage/kept_vertices.h"

enum { SOME_LIT = 1, SOME_HIDDEN = 2, TILE_SCOUTS = 16 };

typedef struct {
    Vec3 position;  /* The fourth lane is its error. */
    Vec3 geometric; /* The normal. The fourth lane is its lift. */
    Vec3 facing;    /* It takes light from this side. Zero stands for both. */
    uint32_t media[2];
} TileScout;

/* Start it zeroed but for its first two fields. */
typedef struct {
    const FirstHitsJob *job;
    const Dome *dome;
    uint8_t found[FINE_LIGHTS];
    bool is_foreseen[FINE_LIGHTS];
    TileScout scouts[TILE_SCOUTS];
    uint32_t offered;
} FineVisibility;

/* Each packet of the tile should be offered once, before any light is foreseen. */
#define offer_scout PER_ISA(offer_scout)
void offer_scout(FineVisibility *visibility, const Vertex *v);

/* Call it before the light is used, and while no light has reached only some of the vertices. */
#define foresee_light PER_ISA(foresee_light)
void foresee_light(FineVisibility *visibility, size_t light);

INLINE bool is_all_hidden(const FineVisibility *visibility, size_t light) {
    return visibility->is_foreseen[light] && visibility->found[light] == SOME_HIDDEN;
}

/* As light_from(). */
INLINE Spectrum light_of_dome(FineVisibility *visibility, const Vertex *v, size_t light, Mask lanes,
                              Spectrum *f) {
    const Vector direction = v_splat(dome_direction(visibility->dome, light));
    if (visibility->is_foreseen[light]) {
        *f = vertex_eval(v, direction).value;
        return v_only(lanes & has_light(*f), v_mul(v->paths->beta, *f));
    }
    const Spectrum L = light_from(visibility->job, v, direction, lanes, f);
    visibility->found[light] |=
        (any(has_light(L)) ? SOME_LIT : 0) |
        (any(lanes & (lanes_abs(v_sum(L) / v_sum(v_mul(v->paths->beta, *f)) - 1) > 1e-4f))
             ? SOME_HIDDEN
             : 0);
    return L;
}
