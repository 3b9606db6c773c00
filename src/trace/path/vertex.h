/* Paths in lanes, and scattering at the vertex that they have reached, in world directions. */
#pragma once

#include "trace/bsdf/subsurface.h"
#include "trace/path/paths.h"

/* Beside a material's flags. */
enum {
    QUEUE_MEDIUM = QUEUE_EMITS << 1, /* The vertices are in media, and on no surface. */
    QUEUE_EXIT = QUEUE_EMITS << 2    /* They are where walks come out of a surface. */
};

/* All its lanes have one material. */
typedef struct {
    const World *world;
    Paths *paths;
    Mask active;
    int32_t depth; /* From 1. Where a walk under a surface ends, it is that of its start. */
    bool is_first; /* The device sees it. */
    TransportMode mode;
    unsigned flags; /* The queue's. */
    Surface surface;
    Basis frame;         /* The shading frame. */
    Vector wo;           /* In that frame. */
    Float cos_geometric; /* Of wo. */
    UInt media[2];       /* Behind and in front of the geometric normal. */
    Float coat_chance;   /* With BSDF_WALKS: that the path stays outside. */
    Float walked;        /* With QUEUE_EXIT: the distance from the walk's start. */
    Bsdf bsdf[MAX_BSDF_NODES];
} Vertex;

INLINE Float pixel_width(const Pinhole *device, Float distance) {
    const PixelCone cone = pixel_cone(device);
    return cone.width + cone.angle * distance;
}

/* A shape that names no medium leaves a path in the one that it was in. */
INLINE void find_media(Vertex *v) {
    v->media[0] = v->media[1] = v->paths->medium;
    for (int k = 0; v->world->scene->media.count > 0 && k < LANES; k++) {
        const Shape *shape = v->world->bodies[v->paths->hit.shape[k]].shape;
        if (shape->interior || shape->exterior)
            v->media[0][k] = shape->interior, v->media[1][k] = shape->exterior;
    }
}

/* The share of light that goes under a coat. It is 0 where the two normals disagree on the side. */
INLINE Float entering_share(const Vertex *v) {
    const Float side = -v_dot(v->paths->ray.direction, v->surface.geometric);
    return subsurface_transmittance(subsurface_node(v->bsdf)->material,
                                    where(side < 0, -v->wo.z, v->wo.z));
}

INLINE Float coat_chance(const Vertex *v) {
    const Float t = entering_share(v), coat = only(v->wo.z > 0, at_least(1 - t, 0));
    const Float body =
        t * at_least(v_mean(subsurface_node(v->bsdf)->values[SUBSURFACE_REFLECTANCE]), 0.1f);
    return divide_or_zero(coat, coat + body);
}

/* Fills `flags`, and all after it, for the paths' hits. */
INLINE void vertex_prepare(Vertex *v, uint32_t material) {
    const Rays *ray = &v->paths->ray;
    const Vector near = v_add_scaled(ray->origin, ray->direction, v->paths->hit.distance);
    v->flags = v->world->queue_flags[material];
    surface_at(v->world, &v->paths->hit, &near, v->flags, &v->surface);
    v->frame = v->flags & BSDF_NEEDS_TANGENTS ? basis_along(v->surface.shading, v->surface.dp_du)
                                              : basis_around(v->surface.shading);
    v->wo = v_to_local(&v->frame, v_negate(ray->direction));
    const Float facing = -v_dot(ray->direction, v->surface.geometric);
    v->cos_geometric = at_least(lanes_abs(facing), 1e-7f);
    if (v->mode == RADIANCE && !(v->flags & BSDF_TRANSMITS))
        smooth_terminator(&v->surface, facing, v->wo.z);
    find_media(v);
    bsdf_at(v->world->scene->materials.items[material], &v->surface, &v->frame, v->bsdf);
    if (v->flags & BSDF_WALKS)
        v->coat_chance = coat_chance(v);
}

/* The medium of a ray that leaves the vertex. */
INLINE UInt medium_towards(const Vertex *v, Vector direction) {
    return select_uint((v_dot(direction, v->surface.geometric) > 0) ^
                           is_lifted(&v->surface, direction),
                       v->media[1], v->media[0]);
}

/* A medium has no cosines. */
INLINE Float foreshortening(const Vertex *v, Vector direction) {
    return v->flags & QUEUE_MEDIUM ? splat(1) : lanes_abs(v_dot(direction, v->surface.geometric));
}

typedef struct {
    Spectrum value; /* f, times the foreshortening that goes with it. */
    Float pdf;      /* Of vertex_sample(). */
    Float f;        /* Summed over the channels. It is the same for a path in either direction. */
} Scattering;

/* The shading cosine belongs to the light's direction, and the geometric ones to the rays. */
INLINE Float adjoint_correction(const Vertex *v, Vector direction) {
    return v->mode == RADIANCE ? splat(1) : foreshortening(v, direction) / v->cos_geometric;
}

INLINE Scattering scattering_of(const Vertex *v, Vector wi, Vector direction) {
    const BsdfValue b = v->bsdf->model->eval(v->bsdf, &v->wo, &wi, v->mode);
    const Float cosine =
        v->flags & QUEUE_MEDIUM ? splat(1) : lanes_abs(towards_light(&v->wo, &wi, v->mode)->z);
    return (Scattering){v_scale(b.value, adjoint_correction(v, direction)),
                        v->flags & BSDF_WALKS ? b.pdf * v->coat_chance : b.pdf,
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
    Mask enters; /* It starts a walk under the surface. */
} Bounce;

/* Its sum over the channels. It is the same for a path in either direction. */
INLINE Float total_albedo(const Vertex *v) {
    const Vector side = v->flags & BSDF_TRANSMITS ? v_splat((Vec3){0, 0, 1}) : v->wo;
    return v_sum(bsdf_summary(v->bsdf, side).albedo);
}

/* Light goes in diffusely, about the geometric normal. The walk takes care of its colour. */
INLINE void enter_surface(const Vertex *v, Point2 u, Bounce *bounce) {
    const Vector n = v->surface.geometric;
    const Basis inward =
        basis_around(v_where(v_dot(v->paths->ray.direction, n) < 0, v_negate(n), n));
    const Float adjoint = v->mode == RADIANCE ? splat(1) : lanes_abs(v->wo.z) / v->cos_geometric;
    const Float weight = entering_share(v) * adjoint / (1 - v->coat_chance);
    bounce->direction =
        v_where(bounce->enters, v_to_world(&inward, cosine_direction(u)), bounce->direction);
    bounce->weight = v_where(bounce->enters, v_fill(weight), bounce->weight);
    bounce->f = where(bounce->enters, total_albedo(v) * (1 / PI), bounce->f);
}

INLINE Bounce vertex_sample(const Vertex *v, Point2 u) {
    const Mask enters = v->flags & BSDF_WALKS ? ~choose(v->coat_chance, &u.x) : NO_LANES;
    const BsdfSample s = v->bsdf->model->sample(v->bsdf, &v->wo, &u, v->mode);
    const Vector direction = v_to_world(&v->frame, s.wi);
    Bounce bounce = {direction,       v_scale(s.delta_weight, adjoint_correction(v, direction)),
                     splat(INFINITY), splat(INFINITY),
                     s.eta,           .enters = enters};
    if (v->flags & BSDF_CONTINUOUS) {
        const Scattering spread = scattering_of(v, s.wi, direction);
        bounce.weight = v_where(s.is_delta, bounce.weight, v_scale(spread.value, 1 / spread.pdf));
        bounce.pdf = where(s.is_delta, bounce.pdf, spread.pdf);
        bounce.f = where(s.is_delta, bounce.f, spread.f);
    }
    if (v->flags & BSDF_WALKS)
        enter_surface(v, u, &bounce);
    bounce.valid = (s.valid | enters) & has_light(bounce.weight);
    return bounce;
}

/* How strongly a BSDF's value `f` favours its pair of directions. Diffuse gives 1 / pi. */
INLINE Float peakedness(const Vertex *v, Float f) {
    if (!(v->flags & BSDF_PEAKED))
        return splat(1 / PI);
    return f / at_least(total_albedo(v), 1e-20f);
}

/* The power heuristic of multiple importance sampling. A density of 0 is one that cannot happen. */
INLINE Float power_heuristic(Float own, Float other) {
    return where((other > 0) & (own < INFINITY), 1 / (1 + sqr(other / own)), splat(1));
}
