/* Ray queries. This is all that lumat asks of Embree. */
#pragma once

#include "trace/world.h"

enum { PACKET_RAYS = 8 };

/* Builds the world's accelerator from its bodies. */
bool rays_prepare(Context *ctx, World *world);
void rays_release(World *world);

bool first_hit(const World *world, const Ray *ray, SurfacePoint *point);
bool is_blocked(const World *world, const Ray *ray);

/* Endless rays that share a direction. Bit k of `active` asks for origins[k], and is set in the
 * result if that ray reaches the sky. */
unsigned open_to_sky(const World *world, const Vec3 origins[PACKET_RAYS], Vec3 direction,
                     unsigned active);
