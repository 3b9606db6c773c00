/* The set's surfaces, and fans of rays from one point. They are apart from the tracer's rays, since
 * they need no materials, travel in packets, and must not slip between two triangles. */
#pragma once

#include "scene/mesh.h"

#include <lumat/set.h>

typedef struct {
    char *name;
    Mesh mesh;
    Vec3 room;      /* A box's width, height and depth, or 0. */
    Vec3 low, high; /* Its bounds. */
    struct RTCDeviceTy *embree;
    struct RTCSceneTy *accelerator;
} Shell;

/* `name` is a mesh file or box:W,H,D. Free the shell even if this fails. */
bool shell_open(Context *ctx, const char *name, Shell *shell);
void shell_free(Shell *shell);

/* Refuses a position that is not finite, or not inside a box. `whose` is for the message. */
bool shell_place(Context *ctx, const Shell *shell, lumat_position position, const char *whose,
                 Vec3 *place);

/* A point of the set or of the sky, as an observer finds it. */
typedef struct {
    Vec3 direction;
    Vec3 normal;    /* On the side of the observer whose ray found it. */
    float distance; /* Infinite for the sky. */
} Spot;

static inline bool is_sky(const Spot *spot) { return spot->distance == INFINITY; }

/* The same point for another observer. `shift` leads from the new one to the old. */
static inline Spot spot_from(const Spot *spot, Vec3 shift) {
    if (is_sky(spot))
        return *spot;
    const Vec3 offset = shift + spot->direction * spot->distance;
    const float distance = length(offset);
    return (Spot){offset * (1 / distance), spot->normal, distance};
}

/* Solid angle per unit area. Not positive if the observer is behind the surface. */
static inline float spot_density(const Spot *spot) {
    return is_sky(spot) ? 1 : -dot(spot->normal, spot->direction) / square(spot->distance);
}

/* In a set of a fan's rays, bit k stands for ray k. */
enum { FAN_RAYS = 8 };

static inline unsigned first_rays(size_t count) { return (1u << min_size(count, FAN_RAYS)) - 1; }

#define FOR_RAYS(k, rays)                                                                          \
    for (unsigned k##_left = (rays), k; k##_left && (k = (unsigned)__builtin_ctz(k##_left), true); \
         k##_left &= k##_left - 1)

/* Completes the spots, which have their directions. */
void shell_land(const Shell *shell, Vec3 observer, Spot spots[FAN_RAYS], unsigned rays);

/* Those of `rays` whose spots face the observer, with nothing in between. */
unsigned shell_sees(const Shell *shell, Vec3 observer, const Spot spots[FAN_RAYS], unsigned rays);
