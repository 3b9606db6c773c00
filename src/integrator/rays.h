/* Ray queries. */
#pragma once

#include "accel/world.h"

enum { PACKET_RAYS = 8 };

bool first_hit(const World *world, const Ray *ray, SurfacePoint *point);

/* Many rays, in packets. */
void first_hits(const World *world, const Ray *const *rays, size_t count, Hit *hits);
void are_blocked(const World *world, const Ray *rays, size_t count, bool *blocked);

static inline void point_of_hit(const World *world, const Ray *ray, const Hit *hit,
                                SurfacePoint *point) {
    body_point(world, hit->shape, hit->triangle, hit->weights,
               ray->origin + ray->direction * hit->distance, point);
}

/* Endless rays that share a direction. Bit k of `active` asks for origins[k], and is set in the
 * result if that ray reaches the sky. */
unsigned open_to_sky(const World *world, const Vec3 origins[PACKET_RAYS], Vec3 direction,
                     unsigned active);
