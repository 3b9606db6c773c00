/* The reference integrator: one path at a time, as in a textbook. It has no queues, linear list,
 * roulette, splitting or multiple importance sampling, and its numbers are plainly random. It
 * shares only the models with the wavefront, and runs them with the same path in every lane. */
#pragma once

#include "support/unit.h"
#include "trace/bsdf/bsdf.h"
#include "trace/light/lights.h"

typedef struct {
    const World *world;
    const Accel *embree;
    const Lights *lights;
    int max_depth;
} Reference;

static inline Point2 same_pair(uint64_t *random) {
    const float x = random_unit(random);
    return (Point2){splat(x), splat(random_unit(random))};
}

static inline bool first_hit(const Reference *r, const Rays *rays, Hit *hit) {
    const Ray ray = {v_lane(&rays->origin, 0), v_lane(&rays->direction, 0), 0, rays->far[0]};
    return accel_intersect(r->embree, &ray, hit);
}

/* What a ray that leaves the scene meets, less what sampling the lights has counted. */
static inline Rgb sky_radiance(const Reference *r, const Rays *ray, bool specular) {
    Rgb L = BLACK;
    for (size_t k = 0; k < r->lights->count; k++) {
        const Light *light = &r->lights->items[k];
        if (!light->can_be_met)
            continue;
        const LightValue sky =
            lights_escaped(light, &ray->direction, specular ? ALL_LANES : NO_LANES);
        if (specular || sky.pdf[0] == 0)
            L += v_lane(&sky.radiance, 0);
    }
    return L;
}

/* The radiance that arrives against a ray. */
static inline Rgb reference_radiance(const Reference *r, Rays ray, uint64_t *random) {
    Rgb L = BLACK, beta = WHITE;
    bool specular = true; /* No light was sampled along this ray. */
    for (int depth = 1;; depth++) {
        /* Light from the sky. */
        Hit hit;
        if (!first_hit(r, &ray, &hit))
            return L + beta * sky_radiance(r, &ray, specular);

        /* Light from the surface. */
        const Hits hits = {splat_uint(hit.shape),
                           splat_uint(hit.triangle),
                           {splat(hit.weights.x), splat(hit.weights.y)}};
        const Vector near = v_add_scaled(ray.origin, ray.direction, splat(hit.distance));
        Surface surface;
        surface_at(r->world, &hits, &near, BSDF_TEXTURED | BSDF_NEEDS_TANGENTS, &surface);
        if (specular && r->lights->of_shape) {
            const LightValue Le =
                lights_hit(r->world, r->lights, &ray, hits.shape, &surface, ALL_LANES);
            L += beta * v_lane(&Le.radiance, 0);
        }
        if (depth == r->max_depth)
            return L;
        const Basis frame = basis_along(surface.shading, surface.dp_du);
        const Vector wo = v_to_local(&frame, v_negate(ray.direction));
        Bsdf bsdf[MAX_BSDF_NODES];
        bsdf_at(r->world->bodies[hit.shape].shape->material, &surface, &frame, bsdf);
        if (!(bsdf->material->flags & BSDF_TRANSMITS))
            smooth_terminator(&surface, -v_dot(ray.direction, surface.geometric), wo.z);

        /* Light from one sample of the lights. */
        const Point2 u = same_pair(random);
        const LightSample light =
            lights_sample(r->world, r->lights, &surface.position, &u, ALL_LANES);
        const BsdfValue f = bsdf_eval(bsdf, wo, v_to_local(&frame, light.wi), RADIANCE);
        const Rays shadow = shadow_ray(&surface, &light);
        if (light.pdf[0] > 0 && !first_hit(r, &shadow, &hit))
            L += beta * v_lane(&f.value, 0) * v_lane(&light.weight, 0);

        /* The next ray. */
        const BsdfSample next = bsdf_sample(bsdf, wo, same_pair(random), RADIANCE);
        const BsdfValue spread = bsdf_eval(bsdf, wo, next.wi, RADIANCE);
        specular = next.is_delta[0];
        if (!next.valid[0] || !(specular || spread.pdf[0] > 0))
            return L;
        beta *= specular ? v_lane(&next.delta_weight, 0) : v_lane(&spread.value, 0) / spread.pdf[0];
        ray = spawn_ray(&surface, v_to_world(&frame, next.wi));
    }
}
