/* The proxy mesh that stands for the set, and packets of rays from one point to it. */
#pragma once

#include "scene/mesh.h"
#include "trace/accel/accel.h"

#include <lumat/set.h>

typedef struct {
    char *name;
    Mesh mesh;
    Point origin;   /* All else here is measured from this, in the files' coordinates. */
    Vec3 box_size;  /* The last box's width, height and depth, or 0. */
    Vec3 low, high; /* Its bounds. */
    Accel accel;
} ProxyMesh;

/* Whether a set's name is box:W,H,D, and so names no file. */
bool set_name_is_box(const char *name);

/* Each name is a mesh file or box:W,H,D. Free the proxy even if this fails. */
bool proxy_open(Context *ctx, const char *const *names, size_t count, ProxyMesh *proxy);
void proxy_free(ProxyMesh *proxy);

/* Refuses a position that is not finite, or not inside a box. `whose` is for the message. `place`
 * is measured from the origin. */
bool proxy_position(Context *ctx, const ProxyMesh *proxy, lumat_position position,
                    const char *whose, Vec3 *place);

/* A point on the mesh or in the sky, relative to the origin of a ray. */
typedef struct {
    Vec3 direction;
    Vec3 normal;    /* On the side of the ray that found it. */
    float distance; /* Infinite for the sky. */
} ProxyHit;

static inline bool is_sky(const ProxyHit *hit) { return hit->distance == INFINITY; }

/* The same point from another origin. `shift` leads from the new origin to the old. */
static inline ProxyHit hit_from(const ProxyHit *hit, Vec3 shift) {
    if (is_sky(hit))
        return *hit;
    const Vec3 offset = shift + hit->direction * hit->distance;
    const float distance = length(offset);
    return (ProxyHit){offset * (1 / distance), hit->normal, distance};
}

/* Solid angle per unit area. Not positive if the origin is behind the surface. */
static inline float hit_jacobian(const ProxyHit *hit) {
    return is_sky(hit) ? 1 : -dot(hit->normal, hit->direction) / square(hit->distance);
}

/* A packet's active rays are a bit mask, with bit k for ray k. */
enum { PACKET_RAYS = 8 };

static inline unsigned first_rays(size_t count) { return (1u << min_size(count, PACKET_RAYS)) - 1; }

#define FOR_RAYS(k, rays)                                                                          \
    for (unsigned k##_left = (rays), k; k##_left && (k = (unsigned)__builtin_ctz(k##_left), true); \
         k##_left &= k##_left - 1)

/* Fills in the normal and distance of the hits, given their directions. */
void proxy_intersect(const ProxyMesh *proxy, Vec3 origin, ProxyHit hits[PACKET_RAYS],
                     unsigned rays);

/* Those of `rays` whose hits face the origin and are not occluded. */
unsigned proxy_visible(const ProxyMesh *proxy, Vec3 origin, const ProxyHit hits[PACKET_RAYS],
                       unsigned rays);
