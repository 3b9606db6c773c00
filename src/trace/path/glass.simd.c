#include "trace/path/glass.h"

enum { MOST_REFRACTIONS = 12, MOST_STEPS = 6 };

/* In radians, roughly. */
static const float TOLERANCE = 1e-4f, NUDGE = 5e-4f, LONGEST_STEP = 0.3f;

/* A caustic's edge is infinitely bright. */
static const float MOST_FOCUS = 100;

/* Directions are slopes in a frame whose n points straight at the target. */
typedef struct {
    const Vertex *v;
    const Target *target;
    Basis frame;
    Float distance;
} Aim;

typedef struct {
    Paths paths;
    Vector wi;
    Point2 miss; /* With no glass, it would equal the slope. */
} Shot;

/* Takes paths through the surfaces that they have hit, and returns those that were glass. */
static Mask refract_paths(const Vertex *from, Paths *paths, Mask lanes) {
    const UInt materials = materials_hit(from->world, &paths->hit, lanes);
    Mask refracted = NO_LANES;
    FOR_VALUES (same, materials, lanes) {
        const Material *material = from->world->scene->materials.items[materials[first_lane(same)]];
        if (material->model != BSDF_DIELECTRIC)
            continue;
        Paths own = *paths;
        paths_pad(&own, same);
        Vertex v;
        v.world = from->world, v.paths = &own, v.mode = from->mode;
        vertex_prepare(&v, material->index);
        const Float F = fresnel_dielectric(v.wo.z, material->numbers[DIELECTRIC_IOR]).reflectance;
        const Bounce bounce = vertex_sample(&v, (Point2){splat(BELOW_ONE), ZERO});
        own.ray = spawn_ray(&v.surface, bounce.direction);
        own.medium = medium_towards(&v, bounce.direction);
        own.beta = v_mul(own.beta, v_scale(bounce.weight, 1 - F));
        merge_lanes(paths, &own, same, sizeof(Paths) / sizeof(UInt));
        refracted |= same & bounce.valid & (F < BELOW_ONE);
    }
    return refracted;
}

/* How far along the rays the plane through the target is. */
INLINE Float reach_of(const Aim *aim, const Rays *rays) {
    const Float ahead = v_dot(v_sub(aim->target->place, rays->origin), aim->frame.n);
    return where(aim->target->is_distant, splat(1), ahead) / v_dot(rays->direction, aim->frame.n);
}

/* Returns the lanes that get to that plane, through some glass and nothing opaque. */
static Mask shoot(const Aim *aim, Point2 slope, Mask lanes, Shot *shot) {
    const Vertex *v = aim->v;
    const Target *target = aim->target;
    const int32_t most = clamp_i(target->max_depth - 1 - v->depth, 0, MOST_REFRACTIONS);
    Paths *paths = &shot->paths;
    shot->wi = v_normalize(v_to_world(&aim->frame, (Vector){slope.x, slope.y, splat(1)}));
    *paths = (Paths){v_splat(WHITE), .medium = medium_towards(v, shot->wi),
                     .ray = spawn_ray(&v->surface, shot->wi)};
    Mask arrived = NO_LANES;
    for (int32_t refractions = 0; refractions <= most && any(lanes); refractions++) {
        const Float reach = reach_of(aim, &paths->ray);
        paths->ray.far = where(target->is_distant, splat(INFINITY), reach * (1 - 1e-4f));
        Mask blocked;
        const Mask clear = cross_segment(v->world, paths, lanes & (reach > 0) & (reach < INFINITY),
                                         INCOHERENT, &blocked);
        arrived |= refractions > 0 ? clear : NO_LANES;
        lanes = refract_paths(v, paths, blocked);
    }
    const Vector run = v_scale(paths->ray.direction, reach_of(aim, &paths->ray));
    const Vector beside =
        v_scale(v_add(v_sub(paths->ray.origin, target->place), run), 1 / aim->distance);
    const Vector miss = v_to_local(&aim->frame, v_where(target->is_distant, run, beside));
    shot->miss = (Point2){miss.x, miss.y};
    return arrived;
}

INLINE Point2 where_point(Mask m, Point2 a, Point2 b) {
    return (Point2){where(m, a.x, b.x), where(m, a.y, b.y)};
}
INLINE Float size_of(Point2 p) { return lanes_sqrt(sqr(p.x) + sqr(p.y)); }
INLINE Float determinant_of(const Point2 columns[2]) {
    return columns[0].x * columns[1].y - columns[1].x * columns[0].y;
}

/* How the miss changes with the slope. A lane whose nudged shot fails keeps what it had. */
static void find_jacobian(const Aim *aim, Point2 slope, Point2 miss, Mask lanes,
                          Point2 columns[2]) {
    for (int axis = 0; axis < 2; axis++) {
        Shot shot;
        const Point2 nudged = {slope.x + (axis == X ? NUDGE : 0),
                               slope.y + (axis == Y ? NUDGE : 0)};
        const Mask arrived = shoot(aim, nudged, lanes, &shot);
        columns[axis] = where_point(
            arrived, (Point2){(shot.miss.x - miss.x) / NUDGE, (shot.miss.y - miss.y) / NUDGE},
            columns[axis]);
    }
}

INLINE Point2 newton_step(const Point2 columns[2], Point2 miss) {
    const Float det = determinant_of(columns);
    const Point2 step = {(columns[1].x * miss.y - columns[1].y * miss.x) / det,
                         (columns[0].y * miss.x - columns[0].x * miss.y) / det};
    const Float damping = at_most(LONGEST_STEP / size_of(step), 1);
    return (Point2){step.x * damping, step.y * damping};
}

/* The glass focuses light by the solid angle at the vertex, per unit of area across the last ray.
 */
INLINE void keep_shot(const Aim *aim, const Shot *shot, const Point2 columns[2], Mask lanes,
                      Refracted *path) {
    const Float first = v_dot(shot->wi, aim->frame.n),
                last = v_dot(shot->paths.ray.direction, aim->frame.n);
    const Float focus =
        at_most(first * first * first / lanes_abs(last * determinant_of(columns)), MOST_FOCUS);
    const Refracted own = {lanes, shot->wi, shot->paths.ray, v_scale(shot->paths.beta, focus)};
    merge_lanes(path, &own, lanes, sizeof own / sizeof(UInt));
}

bool refract_to(const Vertex *v, const Target *target, Mask lanes, Refracted *path) {
    const Vector offset =
        v_where(target->is_distant, target->place, v_sub(target->place, v->surface.position));
    const Aim aim = {v, target, basis_around(v_normalize(offset)), v_length(offset)};
    *path = (Refracted){NO_LANES, aim.frame.n, {.direction = aim.frame.n}};

    /* `best` is the slope that has missed by the least so far. */
    Point2 best = {ZERO, ZERO}, step = best, columns[2] = {{splat(1), ZERO}, {ZERO, splat(1)}};
    Float least = splat(INFINITY);
    for (int round = 0; round < MOST_STEPS && any(lanes); round++) {
        const Point2 slope = {best.x + step.x, best.y + step.y};
        Shot shot;
        const Mask arrived = shoot(&aim, slope, lanes, &shot);
        const Float miss = size_of(shot.miss);

        /* Parallel faces neither turn nor focus a distant light. */
        const Mask done =
            arrived & (round > 0 ? miss < TOLERANCE : target->is_distant & (miss < TOLERANCE / 10));
        keep_shot(&aim, &shot, columns, done, path);
        lanes &= ~done & (round > 0 ? ALL_LANES : arrived);

        const Mask better = lanes & arrived & (miss < least);
        best = where_point(better, slope, best), least = where(better, miss, least);
        if (any(better) && round + 1 < MOST_STEPS)
            find_jacobian(&aim, slope, shot.miss, better, columns);
        step =
            where_point(better, newton_step(columns, shot.miss), (Point2){step.x / 2, step.y / 2});
        lanes &= size_of(step) < INFINITY;
    }
    return any(path->found);
}
