/* Which of a dome's lights reach a whole pixel, and which miss all of it, so that its first
 * vertices need no shadow rays to those.
 *
 * Rays from the pixel's four corners must agree. A shadow's edge parts them, so edges are traced in
 * full. A shadow that is thinner than a pixel can pass between them, so one more ray for every 16
 * paths checks a random place in each pixel. Where that disagrees, the pixels around, or the whole
 * tile, are traced in full too. What is still missed shrinks in step with the number of paths. */
#pragma once

#include "trace/path/wavefront.h"
#include "trace/stage/job.h"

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
    const Mask in_clear_air = (v->media[0] | v->media[1]) == 0;
    return v->active & in_clear_air & (v_dot(offset, offset) < sphere.w);
}

/* One word of each lane's set of lights. */
INLINE UInt word_of(const SharedVisibility *shared, const uint32_t *sets, UInt place, size_t word) {
    return gather_uints(sets + word, place * (uint32_t)shared->words);
}

/* For each lane, sets of the lights in one word. */
typedef struct {
    UInt lights;        /* Those that its shading normal faces, on the side that the path is on. */
    UInt above_horizon; /* Those that its own triangle does not hide. */
} Facing;

INLINE Facing facing_lights(const Dome *dome, const Vertex *v, size_t word) {
    const Vector geometric = v->surface.geometric;
    const Vector up = v_scale(geometric, -v_dot(v->paths->ray.direction, geometric));
    const Vector front = v_scale(v->frame.n, v->wo.z);
    const Mask both_sides = v->flags & BSDF_TRANSMITS ? ALL_LANES : NO_LANES;
    const size_t first = word * LIGHTS_PER_WORD;
    Facing facing = {splat_uint(0), splat_uint(0)};
    for (uint32_t bit = 0; bit < min_size(LIGHTS_PER_WORD, dome->lights - first); bit++) {
        const Vector direction = v_splat(dome_direction(dome, first + bit));
        facing.lights |= (UInt)(both_sides | (v_dot(direction, front) > 0)) & 1u << bit;
        facing.above_horizon |=
            (UInt)((v_dot(direction, up) > 0) | (v->surface.lift != 0)) & 1u << bit;
    }
    facing.lights &= (UInt)v->active;
    return facing;
}

INLINE uint32_t lights_of_any_lane(UInt sets) {
    uint32_t lights = 0;
    for (int k = 0; k < LANES; k++)
        lights |= sets[k];
    return lights;
}
