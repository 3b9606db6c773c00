/* What an emitter's model does. A path finds a light by sampling it, or by meeting it. */
#pragma once

#include "scene/mitsuba/elements.h"
#include "trace/accel/surface.h"
#include "trace/light/models.h"

/* An emitter that is ready to be sampled. */
typedef struct {
    Emitter emitter;
    void *data;      /* Its model's own, for free(). */
    float power;     /* Roughly, summed over the channels. 0 if it is not to be sampled. */
    float chance;    /* That it is the one to be sampled. */
    bool can_be_met; /* By a path that leaves the scene. */
} Light;

typedef struct {
    Vector wi;
    Vector target;   /* Where the shadow ray ends, unless the light is distant. */
    Spectrum weight; /* Radiance over pdf. */
    Float pdf;       /* By solid angle. Infinite for a light with no size. */
    Mask is_distant;
} LightSample;

typedef struct {
    Spectrum radiance;
    Float pdf; /* With which sampling gives that direction. */
} LightValue;

typedef struct {
    const char *names[2]; /* Its plugin types. */
    bool is_distant;

    /* `shape` is the one that it is inside, or NULL. False if there is no emitter to add. */
    bool (*read)(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter);

    /* The rest are optional. This sets `data` and `power`, which is per area if it is distant. */
    bool (*prepare)(Context *ctx, const World *world, Light *light);
    LightSample (*sample)(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u);

    /* For rays that have hit its shape, and for those that leave the scene. `looked_at` marks those
     * that come from the camera or off a mirror. */
    LightValue (*hit)(const World *world, const Light *light, const Rays *rays,
                      const Surface *surface);
    LightValue (*escaped)(const Light *light, const Vector *direction, Mask looked_at);
} EmitterModel;

#define EMITTER_DECLARATION(NAME) extern const EmitterModel PER_ISA(NAME##_EMITTER);
EMITTER_MODELS(EMITTER_DECLARATION)

#define EMITTERS PER_ISA(EMITTERS)
extern const EmitterModel *const EMITTERS[EMITTER_MODEL_COUNT];

INLINE Rays shadow_ray(const Surface *lit, const LightSample *light) {
    const Rays near = spawn_ray_to(lit, light->target), far = spawn_ray(lit, light->wi);
    return (Rays){far.origin, v_where(light->is_distant, far.direction, near.direction), ZERO,
                  where(light->is_distant, far.far, near.far)};
}

/* Of a lamp that lies at 1 / nearness from the subject's centre, in the direction `wi`,
 * on a surface with this normal. It keeps its radiance, and its weight follows the solid angle that
 * it has from the lit point. With a nearness of 0 it stays distant. */
INLINE void bring_near(const World *world, Vector lit, Vector normal, Float nearness,
                       LightSample *light) {
    const float most_growth = 8; /* Of a lamp that the centre sees edge on, whose size is unsure. */
    const Vector origin = v_splat(world->centre);
    const Vector offset = v_add_scaled(light->wi, v_sub(origin, lit), nearness);
    const Vector wi = v_normalize(offset);
    const Float growth = lanes_clamp(v_dot(normal, wi) / v_dot(normal, light->wi), 0, most_growth);
    light->is_distant = nearness == 0;
    light->target = v_add_scaled(origin, light->wi, 1 / nearness);
    light->weight = v_scale(light->weight, where(light->is_distant, splat(1), growth) /
                                               at_least(v_dot(offset, offset), 1e-4f));
    light->wi = wi;
}
