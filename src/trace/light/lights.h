/* Every light but projectors, and choosing among them. */
#pragma once

#include "trace/light/emitter.h"

/* A zeroed one is dark. Declare it SCOPED(lights_free). */
typedef struct {
    Light *items;
    size_t count, sampled_count;
    float *cdf;             /* Of their chances. */
    const Light **of_shape; /* NULL if no shape emits. */
    bool has_sky;           /* A path that leaves the scene can meet one of them. */
} Lights;

bool lights_of_scene(Context *ctx, const World *world, Lights *lights);

bool lights_new(Context *ctx, const World *world, const Emitter *emitters, size_t count,
                Lights *lights);
void lights_free(Lights *lights);

static inline bool lights_can_be_hit(const Lights *lights) {
    return lights->of_shape || lights->has_sky;
}

/* Chooses a light for each active lane, and samples it. The pdf includes that choice. */
#define lights_sample PER_ISA(lights_sample)
LightSample lights_sample(const World *world, const Lights *lights, const Vector *lit,
                          const Point2 *numbers, Mask active);

/* What the hit shapes emit back along the rays. The surface must have its texture point if one of
 * them is textured. */
#define lights_hit PER_ISA(lights_hit)
LightValue lights_hit(const World *world, const Lights *lights, const Rays *rays, UInt shapes,
                      const Surface *surface, Mask active);

#define lights_escaped PER_ISA(lights_escaped)
LightValue lights_escaped(const Light *light, const Vector *direction, Mask looked_at);
