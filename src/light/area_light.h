/* Shapes that glow, and points chosen on them. */
#pragma once

#include "accel/world.h"

typedef struct {
    uint32_t shape;
    float area;
    float *triangle_shares; /* Of a mesh's area. */

    /* A flat parallelogram of one colour. Mapping the square to it keeps the samples' strata. */
    bool is_panel;
    SurfacePoint corner;
    Vec3 sides[2];
} AreaLight;

bool area_light_new(Context *ctx, const World *world, uint32_t shape, AreaLight *light);

/* A point to light `lit` from. */
void area_light_sample(const World *world, const AreaLight *light, Vec3 lit, Vec2 u,
                       SurfacePoint *point);

/* The density of area_light_sample(), by solid angle at `lit`. */
float area_light_pdf(const World *world, const AreaLight *light, Vec3 lit,
                     const SurfacePoint *point);

/* The radiance that leaves a point of any shape in a direction. */
static inline Rgb emitted(const World *world, const SurfacePoint *point, Vec3 direction) {
    const Texture *emission = world->bodies[point->shape].shape->emission;
    return emission && dot(direction, point->shading) > 0 ? texture_value(emission, &point->texture)
                                                          : BLACK;
}
