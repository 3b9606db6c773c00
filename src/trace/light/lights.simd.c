#include "trace/light/lights.h"

#include "trace/light/distribution.h"

#define EMITTER_ROW(NAME) &PER_ISA(NAME##_EMITTER),
const EmitterModel *const EMITTERS[EMITTER_MODEL_COUNT] = {EMITTER_MODELS(EMITTER_ROW)};

LightSample lights_sample(const World *world, const Lights *lights, const Vector *lit,
                          const Point2 *numbers, Mask active) {
    Point2 u = *numbers;
    const Int chosen = lights->count > 1 ? pick(lights->cdf, lights->count, &u.x) : NO_LANES;
    LightSample all = {0};
    FOR_VALUES (same, chosen, active) {
        const Light *light = &lights->items[chosen[first_lane(same)]];
        const LightSample own = EMITTERS[light->emitter.model]->sample(world, light, lit, &u);
        all =
            (LightSample){v_where(same, own.wi, all.wi), v_where(same, own.target, all.target),
                          v_where(same, v_scale(own.weight, splat(1 / light->chance)), all.weight),
                          where(same, own.pdf * light->chance, all.pdf),
                          select_int(same, own.is_distant, all.is_distant)};
    }
    return all;
}

LightValue lights_hit(const World *world, const Lights *lights, const Rays *rays, UInt shapes,
                      const Surface *surface, Mask active) {
    LightValue all = {V_ZERO, ZERO};
    FOR_VALUES (same, shapes, active) {
        const Light *light = lights->of_shape[shapes[first_lane(same)]];
        if (!light)
            continue;
        const LightValue own = EMITTERS[light->emitter.model]->hit(world, light, rays, surface);
        all = (LightValue){v_where(same, own.radiance, all.radiance),
                           where(same, own.pdf * light->chance, all.pdf)};
    }
    return all;
}

LightValue lights_escaped(const Light *light, const Vector *direction, Mask looked_at) {
    const LightValue own = EMITTERS[light->emitter.model]->escaped(light, direction, looked_at);
    return (LightValue){own.radiance, own.pdf * light->chance};
}
