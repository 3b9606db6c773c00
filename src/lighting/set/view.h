/* The set from where the subject stands.
 *
 * A point's radiance is a weighted mean over the probes that saw it. A probe's weight is its solid
 * angle per unit area there, times the inverse square of its distance from the subject, so that it
 * takes over smoothly as the subject comes to its place. */
#pragma once

#include "base/limits.h"
#include "lighting/set/set.h"
#include "transport/dome/dome.h"

typedef struct {
    const Set *set;
    Vec3 position;
    float proximity[MAX_SET_PANORAMAS];
} View;

bool view_new(Context *ctx, const Set *set, lumat_position subject, View *view);

/* The dim layer along a packet's directions, each the mean over about its solid angle. Returns the
 * rays that hit what no probe saw, and so took the fill. */
unsigned view_dim_radiance(const View *view, const Vec3 directions[PACKET_RAYS],
                           const float solid_angles[PACKET_RAYS], unsigned rays,
                           Rgb dim[PACKET_RAYS]);

/* The probe's weight for a hit that is given relative to the probe. */
static inline float view_probe_weight(const View *view, size_t probe, const ProxyHit *hit) {
    return view->proximity[probe] * hit_jacobian(hit);
}

/* Those of `rays` whose hits the probe saw. `seen` receives them relative to the probe. */
unsigned view_visible_to_probe(const View *view, size_t probe, const ProxyHit hits[PACKET_RAYS],
                               unsigned rays, ProxyHit seen[PACKET_RAYS]);

/* The directions within an angle of an axis. */
typedef struct {
    Vec3 axis;
    float angle;
} Cone;

#define WHOLE_SPHERE ((Cone){{0, 1, 0}, PI})

/* Texels outside the cone may be left black, and then cost nothing. `unseen` receives the share of
 * the sphere that shows the fill. */
Image *localize(Context *ctx, const View *view, Size size, Cone cone, double *unseen);

/* A dome's weights at the subject's position, with no panorama in between. */

/* Fills r, g, b for each light. `rotate` turns the lighting about +Y, in degrees. `unseen` receives
 * the share of the dome that shows the fill. */
bool set_weights(Context *ctx, const View *view, const Dome *dome, float rotate, float *weights,
                 double *unseen);
