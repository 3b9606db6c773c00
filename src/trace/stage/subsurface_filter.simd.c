#include "trace/stage/subsurface_filter.h"

#include "base/math/lanes_math.h"
#include "base/memory.h"

enum { MARGIN = 8, SIDE = TILE_SIDE + 2 * MARGIN, LIGHT = GUIDE_PLANES, PLANES = LIGHT + 3 };

/* The tile and its apron. */
typedef struct {
    _Alignas(64) float planes[PLANES][SIDE * SIDE +
                                      TILE_SIDE]; /* The extra keeps them apart in the cache. */
} Region;

/* MARGIN pixels of a row. */
INLINE void copy_run(const SubsurfaceTile *tile, size_t from, Region *region, size_t to) {
    for (size_t plane = 0; plane < PLANES; plane++)
        if (!tile->guides)
            memset(region->planes[plane] + to, 0, MARGIN * sizeof(float));
        else if (plane < LIGHT)
            memcpy(region->planes[plane] + to, tile->guides->planes[plane] + from,
                   MARGIN * sizeof(float));
    for (size_t at = 0; tile->guides && at < MARGIN; at++)
        for (size_t c = 0; c < 3; c++)
            region->planes[LIGHT + c][to + at] = tile->light[from + at][c];
}

static void gather_region(const SubsurfaceTile tiles[9], Region *region) {
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column += MARGIN) {
            const size_t x = column + TILE_SIDE - MARGIN, y = row + TILE_SIDE - MARGIN;
            copy_run(&tiles[y / TILE_SIDE * 3 + x / TILE_SIDE],
                     y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE, region, row * SIDE + column);
        }
}

INLINE Vector vector_at(const Region *region, size_t plane, size_t at) {
    return (Vector){load_floats(region->planes[plane] + at),
                    load_floats(region->planes[plane + 1] + at),
                    load_floats(region->planes[plane + 2] + at)};
}

INLINE Float falloff(Float x) { return sqr(sqr(sqr(at_least(1 - x / 8, 0)))); }

/* The light per unit of what the neighbours' walks brought back, from pixel i of the tile on. */
static Spectrum filter_lanes(const Region *region, const SubsurfaceGuides *own, size_t i) {
    const size_t middle = (i / TILE_SIDE + MARGIN) * SIDE + i % TILE_SIDE + MARGIN;
    const Vector position = vector_at(region, GUIDE_POSITION, middle),
                 normal = vector_at(region, GUIDE_NORMAL, middle);
    const Vector per_step =
        v_scale(normal, divide_or_zero(splat(0.5f), load_floats(own->footprint + i)));
    const Float group = load_floats(own->planes[GUIDE_GROUP] + i);
    Float per_distance2[4];
    for (size_t c = 0; c < 4; c++)
        per_distance2[c] = load_floats(own->per_distance2[c] + i);
    Spectrum light = V_ZERO, leaving = V_ZERO;
    for (int y = -DENOISE_RADIUS; y <= DENOISE_RADIUS; y++)
        for (int x = -DENOISE_RADIUS; x <= DENOISE_RADIUS; x++) {
            if (x * x + y * y > DENOISE_RADIUS * (DENOISE_RADIUS + 1))
                continue;
            const size_t at = middle + (size_t)(y * SIDE + x);
            const Vector turn = v_sub(normal, vector_at(region, GUIDE_NORMAL, at));
            const Float step =
                v_dot(v_sub(position, vector_at(region, GUIDE_POSITION, at)), per_step);
            const Float difference =
                where(load_floats(region->planes[GUIDE_GROUP] + at) == group,
                      TURNING * v_dot(turn, turn) + sqr(step), splat(INFINITY));
            const float distance2 = (float)(x * x + y * y);
            const Float fallback =
                FALLBACK_WEIGHT * falloff(distance2 * per_distance2[3] + difference);
            const Spectrum weight = {falloff(distance2 * per_distance2[0] + difference) + fallback,
                                     falloff(distance2 * per_distance2[1] + difference) + fallback,
                                     falloff(distance2 * per_distance2[2] + difference) + fallback};
            light = v_add(light, v_mul(weight, vector_at(region, LIGHT, at)));
            leaving = v_add(leaving, v_mul(weight, vector_at(region, GUIDE_LEAVING, at)));
        }
    return (Spectrum){divide_or_zero(light.x, leaving.x), divide_or_zero(light.y, leaving.y),
                      divide_or_zero(light.z, leaving.z)};
}

void PER_ISA(filter_subsurface)(const SubsurfaceTile tiles[9], Rgb filtered[TILE_PIXELS]) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    const SubsurfaceGuides *own = tiles[4].guides;
    Region region;
    gather_region(tiles, &region);
    for (uint32_t i = 0; i < TILE_PIXELS; i += LANES) {
        const Spectrum brought = {load_floats(own->brought[0] + i),
                                  load_floats(own->brought[1] + i),
                                  load_floats(own->brought[2] + i)};
        const Spectrum L =
            any(has_light(brought)) ? v_mul(brought, filter_lanes(&region, own, i)) : V_ZERO;
        scatter4(filtered, i + lane_numbers(), v_with(L, ZERO), ALL_LANES);
    }
    (void)mode;
}
