/* Merging a path with the MirrorMap of the device that it is to reach. */
#pragma once

#include "trace/path/connection.h"
#include "trace/path/mirror_map.h"

/* Starts connect_in_mirrors(), for the paths that left their own device by way of a mirror. */
INLINE UInt mirror_search(const Vertex *v, const MirrorMap *map) {
    const bool may_land = map->tree && v->flags & BSDF_CONTINUOUS && !(v->flags & QUEUE_MEDIUM);
    return may_land ? (UInt)(v->active & (v->paths->payload[LEAD] == SOME_MIRROR)) & 1
                    : splat_uint(0);
}

/* Each call gives one more of the mirrors in which a vertex sees the map's device, and false when
 * there are no more. The value has its shadow already. */
INLINE bool connect_in_mirrors(const Vertex *v, const MirrorMap *map, int32_t max_depth,
                               UInt *search, Connection *c) {
    if (!any(*search != 0))
        return false;
    Vector direction = v->frame.n;
    Spectrum spread = V_ZERO;
    *c = (Connection){NO_LANES};
    FOR_LANES (k, *search != 0) {
        uint32_t node = (*search)[k];
        Vec2 film;
        const Landing *landing =
            mirror_map_next(map, v_lane(&v->surface.position, k), &node, &film);
        (*search)[k] = node;
        if (!landing || v->depth + landing->depth > max_depth)
            continue;
        const Mask lane = lane_numbers() == (uint32_t)k;
        c->valid |= lane;
        c->film.x[k] = film.x, c->film.y[k] = film.y;
        c->pixel[k] = (uint32_t)pixel_index(map->size, film);
        direction = v_where(lane, v_splat(-landing->direction), direction);
        spread = v_where(lane, v_splat(landing->spread), spread);
    }
    if (any(c->valid))
        set_value(v, direction, splat(1), c);
    c->value = v_mul(c->value, spread);
    return true;
}
