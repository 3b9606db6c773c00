/* Scattering at a path's vertex, in world directions.
 *
 * Shading normals and refraction make scattering differ with the way that light flows. A path from
 * the eye uses the BSDF, and one from the light uses its adjoint (Veach 1997, chapter 5). Both
 * then measure the same T. */
#pragma once

#include "accel/world.h"
#include "bsdf/lobes.h"

typedef struct {
    Lobes lobes;
    Frame frame;            /* The shading frame. A two-sided material's faces the path. */
    Vec3 from;              /* Back along the path, in that frame. */
    Vec3 geometric;         /* The true normal, in the world. */
    Vec3 tilt;              /* The relief's normal, in the frame. */
    const Relief *relief;   /* NULL if there is none. */
    float geometric_cosine; /* Of `from`. */
    bool adjoint;
} Bsdf;

/* `from` points back along the path. */
void bsdf_at(const World *world, const SurfacePoint *point, Vec3 from, bool adjoint, Bsdf *bsdf);

typedef struct {
    Rgb f;        /* The BSDF, which is the same for a path in either direction. */
    float cosine; /* The foreshortening that goes with it. */
    float pdf;    /* Of bsdf_sample(), unless the path is adjoint. */
} Scattering;

/* Leaves out delta lobes. */
Scattering bsdf_towards(const Bsdf *bsdf, Vec3 direction);

typedef struct {
    Vec3 direction;
    Rgb weight; /* f * cosine / pdf */
    Rgb f;      /* Not set for a delta lobe. */
    float pdf;  /* Infinite for a delta lobe. */
    float eta;
} Bounce;

bool bsdf_sample(const Bsdf *bsdf, Vec2 u, Bounce *bounce);
