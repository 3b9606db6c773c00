#include "trace/path/segment.h"

#include "trace/path/medium.h"

/* A ray that has crossed this many surfaces stops at the next. */
enum { MOST_CROSSINGS = 256 };

/* Leaves the other lanes' hits as they are. */
INLINE Mask intersect(const World *world, Paths *paths, Mask lanes, Coherence coherence) {
    Hits hits;
    const Mask hit = rays_intersect(world, &paths->ray, lanes, coherence, &hits);
    merge_lanes(&paths->hit, &hits, lanes, HIT_WORDS);
    return hit;
}

INLINE Mask has_flags(const World *world, const Hits *hits, Mask lanes, unsigned flags) {
    return lanes &
           ((gather_uints(world->queue_flags, materials_hit(world, hits, lanes)) & flags) != 0);
}

typedef struct {
    Spectrum transmittance;
    UInt medium; /* On the far side. */
} Passage;

/* A mask round something opaque needs only its own texture. */
static Spectrum through_holes(const World *world, const Material *mask, Hits hits, Mask lanes) {
    pad_lanes(&hits, lanes, HIT_WORDS);
    TexturePoint point;
    texture_point_at(world, &hits, &point);
    return v_fill(1 - as_share(texture_value(mask->textures[MASK_OPACITY], &point)));
}

static Passage passage_at(const World *world, const Paths *paths, Mask lanes) {
    const UInt materials = materials_hit(world, &paths->hit, lanes);
    Passage passage = {V_ZERO, paths->medium};
    FOR_VALUES (same, materials, lanes) {
        const Material *material = world->scene->materials.items[materials[first_lane(same)]];
        if (world->hears_crossings && material->model == BSDF_MASK &&
            !(material->nested[0]->flags & BSDF_SEE_THROUGH)) {
            passage.transmittance = v_where(same, through_holes(world, material, paths->hit, same),
                                            passage.transmittance);
            continue;
        }
        Paths own = *paths;
        own.hit.distance *= v_length(own.ray.direction);
        own.ray.direction = v_normalize(own.ray.direction);
        paths_pad(&own, same);
        Vertex v;
        v.world = world, v.paths = &own,
        v.mode = IMPORTANCE; /* The ray goes straight on, and is never lifted. */
        vertex_prepare(&v, material->index);
        passage.transmittance = v_where(same, bsdf_pass(v.bsdf, v.wo), passage.transmittance);
        passage.medium = select_uint(same, medium_towards(&v, own.ray.direction), passage.medium);
    }
    return passage;
}

/* The ray keeps its origin, which the density of a light that it meets depends on. */
INLINE void pass_through(Paths *paths, const Passage *passage, Mask lanes) {
    paths->beta = v_where(lanes, v_mul(paths->beta, passage->transmittance), paths->beta);
    paths->medium = select_uint(lanes, passage->medium, paths->medium);
    paths->ray.near = where(lanes, just_past(paths->hit.distance), paths->ray.near);
}

/* Returns the lanes that go on. A lamp stops at least half of them, to be seen. */
static Mask pass_by_chance(const World *world, Paths *paths, Mask lanes) {
    const Passage passage = passage_at(world, paths, lanes);
    const Mask emits = has_flags(world, &paths->hit, lanes, QUEUE_EMITS);
    const Float chance =
        lanes_min(v_mean(passage.transmittance), where(emits, splat(0.5f), splat(1)));
    const Mask passes = lanes & (next_2d_of(&paths->sampler, lanes).x < chance);
    paths->beta = v_scale(paths->beta, 1 / where(passes, chance, 1 - chance));
    pass_through(paths, &passage, passes);
    return passes;
}

Mask find_vertices_slowly(const World *world, Paths *paths, Mask live, Coherence coherence,
                          UInt *queues) {
    Mask on_surface = NO_LANES, in_medium = NO_LANES;
    for (int crossed = 0; any(live); crossed++) {
        const Mask hit = intersect(world, paths, live, coherence);
        if (any(live & (paths->medium != 0)))
            in_medium |= medium_fly(world, paths, live & (paths->medium != 0));
        const Mask stopped = hit & ~in_medium;
        live = crossed < MOST_CROSSINGS ? has_flags(world, &paths->hit, stopped, BSDF_SEE_THROUGH)
                                        : NO_LANES;
        if (any(live))
            live = pass_by_chance(world, paths, live);
        on_surface |= stopped & ~live;
    }
    *queues = select_uint(in_medium, splat_uint(medium_queue(world)),
                          materials_hit(world, &paths->hit, on_surface));
    return on_surface | in_medium;
}

void skip_lamps(const World *world, Paths *paths, Mask lanes) {
    for (int crossed = 0; crossed < MOST_CROSSINGS && any(lanes); crossed++) {
        const Mask hit = intersect(world, paths, lanes, COHERENT);
        lanes = has_flags(world, &paths->hit, hit, QUEUE_EMITS);
        paths->ray.near = where(lanes, just_past(paths->hit.distance), paths->ray.near);
    }
}

Mask cross_segment(const World *world, Paths *paths, Mask lanes, Coherence coherence,
                   Mask *blocked) {
    Mask arrived = *blocked = NO_LANES;
    for (int crossed = 0; crossed <= MOST_CROSSINGS && any(lanes); crossed++) {
        const Mask hit = intersect(world, paths, lanes, coherence);
        if (any(paths->medium != 0))
            medium_attenuate(world, paths->medium,
                             (paths->hit.distance - paths->ray.near) *
                                 v_length(paths->ray.direction),
                             lanes, &paths->beta);
        arrived |= lanes & ~hit;
        lanes = has_flags(world, &paths->hit, hit, BSDF_SEE_THROUGH);
        *blocked |= hit & ~lanes;
        if (!any(lanes))
            break;
        const Passage passage = passage_at(world, paths, lanes);
        pass_through(paths, &passage, lanes);
        lanes &= has_light(paths->beta);
    }
    return arrived;
}

/* The clear surfaces on a packet of shadow rays. One traversal finds them all, since their order
 * does not matter. They wait until there are enough to be looked up together. */
typedef struct {
    const World *world;
    const Rays *rays;
    Paths waiting;
    uint32_t count;
    Rgb transmittance[LANES];
    uint32_t crossed[LANES];
    float distances[LANES][MOST_CROSSINGS];
} ClearSurfaces;

static void look_up_waiting(ClearSurfaces *clear) {
    Paths *paths = &clear->waiting;
    const Mask lanes = first_lanes(clear->count);
    const Int lane = (Int)lanes & (Int)paths->slot;
    const Vector *d = &clear->rays->direction;
    paths->ray.direction =
        (Vector){gather((const float *)&d->x, lane), gather((const float *)&d->y, lane),
                 gather((const float *)&d->z, lane)};
    const Spectrum passing = passage_at(clear->world, paths, lanes).transmittance;
    for (uint32_t k = 0; k < clear->count; k++)
        clear->transmittance[lane[k]] *= v_lane(&passing, k);
    clear->count = 0;
}

static bool note_crossing(void *state, uint32_t lane, const Hit *hit) {
    ClearSurfaces *clear = state;
    if (clear->crossed[lane] == MOST_CROSSINGS || !(sum3(clear->transmittance[lane]) > 0))
        return false;
    for (uint32_t k = 0; k < clear->crossed[lane]; k++)
        if (fabsf(clear->distances[lane][k] - hit->distance) <= hit->distance * SAME_DISTANCE)
            return true;
    clear->distances[lane][clear->crossed[lane]++] = hit->distance;
    Hits *hits = &clear->waiting.hit;
    const uint32_t k = clear->count++;
    hits->shape[k] = hit->shape, hits->triangle[k] = hit->triangle,
    hits->instance[k] = hit->instance;
    hits->weights.x[k] = hit->weights.x, hits->weights.y[k] = hit->weights.y;
    clear->waiting.slot[k] = lane;
    if (clear->count == LANES)
        look_up_waiting(clear);
    return true;
}

static Mask transmit_at_once(const World *world, const Rays *rays, Mask lanes, Coherence coherence,
                             Spectrum *L) {
    ClearSurfaces clear;
    clear.world = world, clear.rays = rays, clear.waiting = (Paths){0}, clear.count = 0;
    for (size_t k = 0; k < LANES; k++)
        clear.transmittance[k] = WHITE, clear.crossed[k] = 0;
    const Mask open =
        rays_crossing(world, rays, lanes, coherence, (Crossings){note_crossing, &clear});
    if (clear.count > 0)
        look_up_waiting(&clear);
    const Spectrum passing = v_of(gather4((const float *)clear.transmittance, 4 * lane_numbers()));
    *L = v_where(open, v_mul(*L, passing), *L);
    return open & has_light(passing);
}

Mask transmit_slowly(const Vertex *v, const Rays *rays, Mask lanes, Coherence coherence,
                     Spectrum *L) {
    if (v->world->hears_crossings)
        return transmit_at_once(v->world, rays, lanes, coherence, L);
    const Mask open = rays_unoccluded(v->world, rays, lanes, coherence);
    const UInt medium = medium_towards(v, rays->direction);
    if (any(open & (medium != 0)))
        medium_attenuate(v->world, medium, rays->far * v_length(rays->direction), open, L);
    if (!(v->world->bsdf_flags & BSDF_SEE_THROUGH) || !any(lanes & ~open))
        return open;
    Paths paths = {v_splat(WHITE), .medium = medium, .ray = *rays};
    Mask blocked;
    const Mask dimmed = cross_segment(v->world, &paths, lanes & ~open, coherence, &blocked);
    *L = v_where(dimmed, v_mul(*L, paths.beta), *L);
    return open | dimmed;
}

Mask meets_clear_surface(const World *world, const Rays *rays, Mask lanes) {
    Hits hits;
    const Mask hit = rays_intersect(world, rays, lanes, COHERENT, &hits);
    return has_flags(world, &hits, hit, BSDF_SEE_THROUGH | BSDF_GLASS);
}
