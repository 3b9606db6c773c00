#include "trace/light/lights.h"

#include "trace/light/distribution.h"

static float scene_radius(const Scene *scene) {
    Point low, high;
    return scene_bounds(scene, &low, &high) ? length(vector_of(high) - vector_of(low)) / 2 : 1;
}

/* Power says little of what the camera sees, so half of the chance is shared evenly. */
static void set_chances(Lights *lights) {
    double total = 0;
    for (size_t i = 0; i < lights->count; i++) {
        total += lights->items[i].power;
        lights->sampled_count += lights->items[i].power > 0;
    }
    for (size_t i = 0; i < lights->count; i++)
        if (lights->items[i].power > 0)
            lights->cdf[i + 1] =
                (float)(lights->items[i].power / total + 1.0 / (double)lights->sampled_count);
    make_cdf(lights->cdf, lights->count);
    for (size_t i = 0; i < lights->count && lights->sampled_count > 0; i++)
        lights->items[i].chance = lights->cdf[i + 1] - lights->cdf[i];
}

static bool note_shape(Context *ctx, const Scene *scene, const Light *light, Lights *lights) {
    if (!lights->of_shape)
        lights->of_shape = allocate(ctx, scene->shapes.count, sizeof(const Light *));
    if (lights->of_shape)
        lights->of_shape[light->emitter.shape] = light;
    return lights->of_shape != NULL;
}

bool lights_new(Context *ctx, const World *world, const Emitter *emitters, size_t count,
                Lights *lights) {
    lights->items = allocate(ctx, count, sizeof(Light));
    lights->cdf = allocate(ctx, count + 1, sizeof(float));
    if (!lights->items || !lights->cdf)
        return false;
    const float radius = count > 1 ? max_f(scene_radius(world->scene), 1e-9f) : 1;
    while (lights->count < count) {
        Light *light = &lights->items[lights->count];
        light->emitter = emitters[lights->count++];
        const EmitterModel *model = EMITTERS[light->emitter.model];
        if (model->prepare && !model->prepare(ctx, world, light))
            return false;
        light->power = min_f(light->power * (model->is_distant ? PI * square(radius) : 1), 1e38f);
        light->can_be_met = model->escaped && (light->emitter.model != EMITTER_DIRECTIONAL ||
                                               light->emitter.numbers[0] > 0);
        lights->has_sky |= light->can_be_met;
        if (model->hit && !note_shape(ctx, world->scene, light, lights))
            return false;
    }
    set_chances(lights);
    return true;
}

bool lights_of_scene(Context *ctx, const World *world, Lights *lights) {
    const Scene *scene = world->scene;
    return lights_new(ctx, world, scene->emitters.items, scene->emitters.count, lights);
}

void lights_free(Lights *lights) {
    for (size_t i = 0; i < lights->count; i++)
        free(lights->items[i].data);
    free(lights->items);
    free(lights->cdf);
    free(lights->of_shape);
}
