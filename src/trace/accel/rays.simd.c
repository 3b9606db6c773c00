#include "trace/accel/rays.h"

typedef RAY_PACKET(Float, UInt) Packet;

/* Flat shapes overlap by this much, so that no ray slips between two. */
#define OVERLAP 1e-6f

INLINE Float plane_distance(const Listed *flat, const Rays *rays) {
    const Vector normal = v_splat(flat->normal);
    return v_dot(v_sub(v_splat(flat->origin), rays->origin), normal) /
           v_dot(rays->direction, normal);
}

INLINE Mask is_inside(const Listed *flat, const Rays *rays, Float t, Point2 *at) {
    const Vector p = v_add_scaled(v_sub(rays->origin, v_splat(flat->origin)), rays->direction, t);
    const Float u = at->x = v_dot(p, v_splat(flat->to_u)),
                v = at->y = v_dot(p, v_splat(flat->to_v));
    if (flat->kind == LISTED_DISK)
        return u * u + v * v <= 1;
    const Float reach = flat->kind == LISTED_TRIANGLE ? u + v : lanes_max(u, v);
    return (lanes_min(u, v) >= -OVERLAP) & (reach <= 1 + OVERLAP);
}

typedef struct {
    Float entry, exit;
} Chord;

/* From the ray's nearest approach to the centre, which keeps small and far spheres exact (Haines et
 * al. 2019). NaN for a miss. */
INLINE Chord chord_of(Vector offset, Vector d, float radius2) {
    const Float per_length2 = 1 / v_dot(d, d), middle = -v_dot(offset, d) * per_length2;
    const Vector nearest = v_add_scaled(offset, d, middle);
    const Float half_chord = lanes_sqrt((radius2 - v_dot(nearest, nearest)) * per_length2);
    const Float larger = middle + with_sign(half_chord, middle);
    const Float smaller = (v_dot(offset, offset) - radius2) * per_length2 / larger;
    return (Chord){lanes_min(smaller, larger), lanes_max(smaller, larger)};
}

/* Seen along its axis, it is the unit sphere. */
INLINE Float cylinder_distance(const Listed *cylinder, const Rays *rays) {
    const Basis inverse = {v_splat(cylinder->to_u), v_splat(cylinder->to_v),
                           v_splat(cylinder->normal)};
    const Vector o = v_to_local(&inverse, v_sub(rays->origin, v_splat(cylinder->origin))),
                 d = v_to_local(&inverse, rays->direction);
    const Chord t = chord_of((Vector){o.x, o.y, ZERO}, (Vector){d.x, d.y, ZERO}, 1);
    return where((t.entry > rays->near) & (lanes_abs(o.z + t.entry * d.z) <= 1), t.entry,
                 where(lanes_abs(o.z + t.exit * d.z) <= 1, t.exit, splat(INFINITY)));
}

INLINE Float curved_distance(const Listed *curved, const Rays *rays) {
    if (curved->kind == LISTED_CYLINDER)
        return cylinder_distance(curved, rays);
    const Chord t = chord_of(v_sub(rays->origin, v_splat(curved->origin)), rays->direction,
                             square(curved->radius));
    return where(t.entry > rays->near, t.entry, t.exit);
}

static Mask intersect_linear_list(const LinearList *list, const Rays *rays, Mask active,
                                  Hits *hits) {
    Float far = rays->far;
    Point2 at = {ZERO, ZERO};
    UInt item = splat_uint(0);
    for (uint32_t i = 0; i < list->count; i++) {
        const Listed *shape = &list->items[i];
        const bool is_curved = shape->kind >= LISTED_SPHERE;
        const Float t = is_curved ? curved_distance(shape, rays) : plane_distance(shape, rays);
        Point2 own = at;
        const Mask inside = is_curved ? ALL_LANES : is_inside(shape, rays, t, &own);
        const Float distance = where(inside & (t > rays->near), t, splat(INFINITY));
        const Mask hit = distance < far;
        far = lanes_min(distance, far); /* The next turn waits for this alone. */
        at = (Point2){where(hit, own.x, at.x), where(hit, own.y, at.y)};
        item = select_uint(hit, splat_uint(i), item);
    }
    const Float u = lanes_clamp(at.x, 0, 1), v = lanes_clamp(at.y, 0, 1);
    const UInt half = (2 * item - (UInt)(u + v > 1)) * (uint32_t)(sizeof(ListedHalf) / 4);
    const Float4 second = gather4(list->halves->to_second, half),
                 third = gather4(list->halves->to_third, half);
    *hits = (Hits){(UInt)second.w,
                   (UInt)third.w,
                   {second.x * u + second.y * v + second.z, third.x * u + third.y * v + third.z},
                   far};
    return active & (far < rays->far);
}

static Mask cross_linear_list(const LinearList *list, const Rays *rays, Mask clear) {
    for (const Listed *shape = list->items; shape < list->items + list->count; shape++) {
        const bool is_curved = shape->kind >= LISTED_SPHERE;
        const Float t = is_curved ? curved_distance(shape, rays) : plane_distance(shape, rays);
        const Mask crossing = clear & (t > rays->near) & (t < rays->far);
        Point2 at;
        if (any(crossing))
            clear &= ~(is_curved ? crossing : crossing & is_inside(shape, rays, t, &at));
    }
    return clear;
}

INLINE Float sum_of_sizes(Vector v) { return lanes_abs(v.x) + lanes_abs(v.y) + lanes_abs(v.z); }

/* Some builds of Embree abort on any other ray. Absurd numbers in a scene can make one. */
INLINE Mask is_traceable(const World *world, const Rays *rays) {
    return (sum_of_sizes(rays->origin) + sum_of_sizes(rays->direction) <= world->reach) &
           (rays->near >= 0) & (rays->far >= -INFINITY);
}

/* Embree must not meet a NaN, even in a lane that it skips. */
INLINE void fill_packet(Packet *packet, const Rays *rays, Float far, Mask active) {
    const Vector o = v_only(active, rays->origin);
    const Vector d = v_where(active, rays->direction, v_fill(splat(1)));
    packet->origin[X] = o.x, packet->origin[Y] = o.y, packet->origin[Z] = o.z;
    packet->direction[X] = d.x, packet->direction[Y] = d.y, packet->direction[Z] = d.z;
    packet->near = only(active, rays->near), packet->far = only(active, far), packet->time = ZERO;
    packet->mask = packet->shape = splat_uint(NO_SHAPE);
    packet->id = lane_numbers(), packet->flags = packet->triangle = splat_uint(0);
    packet->u = packet->v = ZERO;
}

Mask rays_intersect(const World *world, const Rays *rays, Mask active, Coherence coherence,
                    Hits *hits) {
    Mask hit = NO_LANES;
    if (world->linear_list.count > 0)
        hit = intersect_linear_list(&world->linear_list, rays, active, hits);
    else
        *hits = (Hits){.distance = rays->far};
    if (!world->accel.scene)
        return hit;

    active &= is_traceable(world, rays);
    Packet packet;
    fill_packet(&packet, rays, hits->distance, active);
    accel_intersect_packet(&world->accel, (PacketQuery){LANES, coherence, &active, &packet});
    const Mask nearer = packet.shape != NO_SHAPE;
    *hits =
        (Hits){select_uint(nearer, packet.shape, hits->shape),
               select_uint(nearer, packet.triangle, hits->triangle),
               {where(nearer, packet.u, hits->weights.x), where(nearer, packet.v, hits->weights.y)},
               packet.far};
    if (world->placements)
        hits->instance = packet.instance;
    return hit | nearer;
}

Mask rays_crossing(const World *world, const Rays *rays, Mask active, Coherence coherence,
                   Crossings crossings) {
    Mask clear = any(active) ? cross_linear_list(&world->linear_list, rays, active) : active;
    if (!world->accel.scene || !any(clear))
        return clear;
    clear &= is_traceable(world, rays);
    Packet packet;
    fill_packet(&packet, rays, rays->far, clear);
    accel_cross_packet(&world->accel, (PacketQuery){LANES, coherence, &clear, &packet}, crossings);
    return clear & (packet.far >= 0);
}
