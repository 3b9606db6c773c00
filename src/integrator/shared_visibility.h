/* Which of a dome's lights reach a whole pixel, and which miss all of it, so that its first
 * vertices need no shadow rays to those.
 *
 * Rays from the pixel's four corners must agree. A shadow's edge parts them, so edges are traced in
 * full. A shadow that is thinner than a pixel can pass between them, so one more ray for every 16
 * paths checks a random place in each pixel. Where that disagrees, the pixels around, or the whole
 * tile, are traced in full too. What is still missed shrinks in step with the number of paths. */
#pragma once

#include "integrator/stage_job.h"
#include "integrator/wavefront.h"

enum { FEWEST_PATHS_TO_SHARE = 8, LIGHTS_PER_WORD = 32 };

/* For one tile. The sets of lights are [pixel][word], with a bit for each light. */
typedef struct {
    size_t words;
    uint32_t *lit, *shadowed;
    Vec3 spheres[TILE_PIXELS]; /* Where a pixel's corners are: a centre, and a squared radius. */
} SharedVisibility;

/* For free(). */
#define share_visibility PER_ISA(share_visibility)
SharedVisibility *share_visibility(Context *ctx, const Stage *stage, Window window);

/* The vertices that lie among their pixels' corners, and not on something before or behind them. */
INLINE Mask shares_visibility(const SharedVisibility *shared, const Vertex *v, UInt place) {
    const Float4 sphere = gather4((const float *)shared->spheres, 4 * place);
    const Vector offset = v_sub(v->surface.position, v_of(sphere));
    return v->active & (v_dot(offset, offset) < sphere.w);
}

/* One word of each lane's set of lights. */
INLINE UInt word_of(const SharedVisibility *shared, const uint32_t *sets, UInt place, size_t word) {
    return gather_uints(sets + word, place * (uint32_t)shared->words);
}

/* The lanes whose shading normal faces a direction, on the side that the path is on. */
INLINE Mask faces(const Vertex *v, Vector direction) {
    return v->flags & BSDF_TRANSMITS ? v->active
                                     : v->active & (v_dot(direction, v->frame.n) * v->wo.z > 0);
}

/* The lanes whose own triangle does not stand between the path and a direction. */
INLINE Mask is_above_horizon(const Vertex *v, Vector direction) {
    const Vector normal = v->surface.geometric;
    return v_dot(direction, normal) * v_dot(v->paths->ray.direction, normal) < 0;
}
