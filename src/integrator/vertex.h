/* Paths in lanes, and scattering at the vertex that they have reached, in world directions. */
#pragma once

#include "bsdf/bsdf.h"
#include "integrator/sampler.h"

/* Every field has one word for each lane, so that a path can be moved word by word. */
typedef struct {
    Spectrum beta; /* Throughput up to the vertex. */
    Float eta;     /* The index of refraction along the ray, over that at the device. */
    Float pdf;     /* Of the ray's direction. Infinite at the start, and after a delta lobe. */
    Sampler sampler;
    UInt slot;        /* Where in its wavefront the path began. */
    Float payload[2]; /* The consumer's own, from 0. */
    Hits hit;
    Rays ray; /* The segment that leads to the vertex. Its range is not kept past the hit. */
} Paths;

/* All its lanes have one material. */
typedef struct {
    Paths *paths;
    Mask active;
    int32_t depth; /* From 1. It is the number of segments so far too. */
    TransportMode mode;
    unsigned flags; /* The queue's. */
    Surface surface;
    Basis frame;         /* The shading frame. */
    Vector wo;           /* In that frame. */
    Float cos_geometric; /* Of wo. */
    Bsdf bsdf[MAX_BSDF_NODES];
} Vertex;

/* Fills all from `surface` on. */
INLINE void vertex_prepare(const World *world, const Material *material, Vertex *v) {
    const Rays *ray = &v->paths->ray;
    const Vector near = v_add_scaled(ray->origin, ray->direction, v->paths->hit.distance);
    surface_at(world, &v->paths->hit, &near, v->flags, &v->surface);
    v->frame = v->flags & BSDF_NEEDS_TANGENTS ? basis_along(v->surface.shading, v->surface.dp_du)
                                              : basis_around(v->surface.shading);
    v->wo = v_to_local(&v->frame, v_negate(ray->direction));
    v->cos_geometric = at_least(lanes_abs(v_dot(ray->direction, v->surface.geometric)), 1e-7f);
    bsdf_at(material, &v->surface, &v->frame, v->bsdf);
}

typedef struct {
    Spectrum value; /* f, times the foreshortening that goes with it. */
    Float pdf;      /* Of vertex_sample(). */
    Float f;        /* Summed over the channels. It is the same for a path in either direction. */
} Scattering;

/* The shading cosine belongs to the light's direction, and the geometric ones to the rays. */
INLINE Float adjoint_correction(const Vertex *v, Vector direction) {
    return v->mode == RADIANCE
               ? splat(1)
               : lanes_abs(v_dot(direction, v->surface.geometric)) / v->cos_geometric;
}

INLINE Scattering scattering_of(const Vertex *v, Vector wi, Vector direction) {
    const BsdfValue b = v->bsdf->model->eval(v->bsdf, &v->wo, &wi, v->mode);
    const Float cosine = lanes_abs(towards_light(&v->wo, &wi, v->mode)->z);
    return (Scattering){v_scale(b.value, adjoint_correction(v, direction)), b.pdf,
                        v_sum(b.value) / at_least(cosine, 1e-7f)};
}

/* Leaves out delta lobes. */
INLINE Scattering vertex_eval(const Vertex *v, Vector direction) {
    return scattering_of(v, v_to_local(&v->frame, direction), direction);
}

typedef struct {
    Vector direction;
    Spectrum weight; /* value / pdf */
    Float pdf, f;    /* Both are infinite for a delta lobe. */
    Float eta;
    Mask valid;
} Bounce;

INLINE Bounce vertex_sample(const Vertex *v, Point2 u) {
    const BsdfSample s = v->bsdf->model->sample(v->bsdf, &v->wo, &u, v->mode);
    const Vector direction = v_to_world(&v->frame, s.wi);
    Bounce bounce = {direction, v_scale(s.delta_weight, adjoint_correction(v, direction)),
                     splat(INFINITY), splat(INFINITY), s.eta};
    if (v->flags & BSDF_CONTINUOUS) {
        const Scattering spread = scattering_of(v, s.wi, direction);
        bounce.weight = v_where(s.is_delta, bounce.weight, v_scale(spread.value, 1 / spread.pdf));
        bounce.pdf = where(s.is_delta, bounce.pdf, spread.pdf);
        bounce.f = where(s.is_delta, bounce.f, spread.f);
    }
    bounce.valid = s.valid & has_light(bounce.weight);
    return bounce;
}

/* How strongly a BSDF's value `f` favours its pair of directions. Diffuse gives 1 / pi. */
INLINE Float peakedness(const Vertex *v, Float f) {
    if (!(v->flags & BSDF_PEAKED))
        return splat(1 / PI);
    return f / at_least(v_sum(bsdf_summary(v->bsdf, v->wo).albedo), 1e-20f);
}

/* The power heuristic of multiple importance sampling. A density of 0 is one that cannot happen. */
INLINE Float power_heuristic(Float own, Float other) {
    return where((other > 0) & (own < INFINITY), 1 / (1 + sqr(other / own)), splat(1));
}
