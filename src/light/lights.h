/* Every light but projectors, ready to be sampled. */
#pragma once

#include "accel/world.h"

typedef struct {
    Emitter emitter;
    void *data;   /* Its model's own, for free(). */
    float power;  /* Roughly, summed over the channels. 0 if it is not to be sampled. */
    float chance; /* That it is the one to be sampled. */
} Light;

/* A zeroed one is dark. Declare it SCOPED(lights_free). */
typedef struct {
    Light *items;
    size_t count, sampled_count;
    float *cdf;               /* Of their chances. */
    const Light **of_shape;   /* NULL if no shape emits. */
    const Light *environment; /* What a path that leaves the scene meets, or NULL. */
} Lights;

bool lights_of_scene(Context *ctx, const World *world, Lights *lights);

/* A panorama alone, turned about +Y. */
bool lights_of_panorama(Context *ctx, const World *world, const Image *panorama, float rotate,
                        Lights *lights);

void lights_free(Lights *lights);

static inline bool lights_can_be_hit(const Lights *lights) {
    return lights->of_shape || lights->environment;
}
