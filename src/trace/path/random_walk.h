/* Light under the surface of a subsurface material. It scatters isotropically until it meets that
 * material again.
 *
 * One channel steers each walk. Most walks are drawn back towards the surface (Dwivedi sampling,
 * Krivanek and d'Eon 2014), which suits a thick body. The rest are not, and find
 * the far side of a thin one. The balance heuristic weighs these six ways.
 *
 * A walk that leaves by a hole goes on as if in more of the body, and may end on either face. One
 * that is lost comes out where it went in. The reflectance is that at the end nearer the eye, so
 * both ends measure the same T.
 *
 * A walk comes out sooner near a convex edge between two triangles. Where shading normals hide that
 * edge it would glow, so the walk is weighed as if it had gone on to the smooth surface. */
#pragma once

#include "trace/path/vertex.h"

/* Every field has one word for each lane. */
typedef struct {
    /* These change. */
    Rays ray;
    Hits hit;
    Sampler sampler;
    Float steps, length; /* Scatterings and distance so far. */

    /* These do not. */
    Vector normal; /* At the start, out of the body. */
    Vector start;
    UInt material;
    Float sigma;    /* The steering channel's extinction. */
    Float kappa;    /* How strongly the walk is drawn along the normal, from 0 to 1. */
    Float survival; /* At each scattering. */
} Walkers;

/* Those of one packet. */
typedef struct {
    Mask lanes; /* That start, and then those that come out. */
    Walkers walkers;
    Spectrum albedo; /* That steers them. */
    Vector shading;  /* The normal at the start, out of the body. */
    Float first_cosine, side;
} Walks;

/* For paths that have their rays into the surface. */
#define walks_start PER_ISA(walks_start)
void walks_start(Walks *walks, const Vertex *v, Mask lanes);

#define walks_trace PER_ISA(walks_trace)
void walks_trace(const World *world, Walks *walks, size_t count);

/* vertex_prepare() for where they come out. It sets `active`, and weighs the paths. */
#define vertex_at_exit PER_ISA(vertex_at_exit)
void vertex_at_exit(Vertex *v, Walks *walks);

/* The same again, for paths as that left them. `material` is the one that its BSDF had. */
#define vertex_at_known_exit PER_ISA(vertex_at_known_exit)
void vertex_at_known_exit(Vertex *v, uint32_t material);

/* The last step of both, for a vertex that has its surface. The paths' rays point into that, from
 * the side that the walks come out on. */
#define face_outwards PER_ISA(face_outwards)
void face_outwards(Vertex *v, const Material *material);
