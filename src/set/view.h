/* The set from where the subject stands.
 *
 * A spot's radiance is the mean over the shots that saw it. A shot counts by how finely it saw the
 * spot, and by the inverse square of its distance from the subject, so that it takes over smoothly
 * as the subject comes to its place. */
#pragma once

#include "base/limits.h"
#include "set/set.h"

typedef struct {
    const Set *set;
    Vec3 position;
    float nearness[MAX_SET_PANORAMAS];
} View;

bool view_new(Context *ctx, const Set *set, lumat_position subject, View *view);

/* The glow along a fan's directions, each the mean over about its solid angle. Returns the rays
 * that met what no shot saw, and so took the fill. */
unsigned view_glow(const View *view, const Vec3 directions[FAN_RAYS],
                   const float solid_angles[FAN_RAYS], unsigned rays, Rgb glow[FAN_RAYS]);

/* How much the shot counts for a spot that it saw as `spot`. */
static inline float view_trust(const View *view, size_t shot, const Spot *spot) {
    return view->nearness[shot] * spot_density(spot);
}

/* Those of `rays` whose spots the shot saw. `seen` receives them as it found them. */
unsigned view_witness(const View *view, size_t shot, const Spot spots[FAN_RAYS], unsigned rays,
                      Spot seen[FAN_RAYS]);
