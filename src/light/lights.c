#include "light/lights.h"

static bool add_sky(Context *ctx, const Environment *environment, Lights *lights) {
    if (!sky_new(ctx, environment, &lights->sky))
        return false;
    lights->choices = lights->lamp_count + lights->areas.count + (lights->sky.row_shares != NULL);
    return true;
}

static bool add_area(Context *ctx, const World *world, uint32_t shape, Lights *lights) {
    if (!lights->area_of_shape)
        lights->area_of_shape = allocate(ctx, world->scene->shapes.count, sizeof(uint32_t));
    if (!lights->area_of_shape || !LIST_PUSH(ctx, &lights->areas, (AreaLight){0}))
        return false;
    const uint32_t index = lights->area_of_shape[shape] = (uint32_t)lights->areas.count - 1;
    return area_light_new(ctx, world, shape, &lights->areas.items[index]);
}

bool lights_of_scene(Context *ctx, const World *world, Lights *lights) {
    const Scene *scene = world->scene;
    lights->lamps = scene->lamps.items;
    lights->lamp_count = scene->lamps.count;
    for (uint32_t shape = 0; shape < scene->shapes.count; shape++)
        if (scene->shapes.items[shape].emission && !add_area(ctx, world, shape, lights))
            return false;
    return add_sky(ctx, &scene->environment, lights);
}

bool lights_of_panorama(Context *ctx, const Image *panorama, float rotate, Lights *lights) {
    const Environment environment = {
        .present = true, .radiance = WHITE, .panorama = panorama, .axes = frame_turned(rotate)};
    return add_sky(ctx, &environment, lights);
}

void lights_free(Lights *lights) {
    for (size_t i = 0; i < lights->areas.count; i++)
        free(lights->areas.items[i].triangle_shares);
    free(lights->areas.items);
    free(lights->area_of_shape);
    sky_free(&lights->sky);
}

/* The power heuristic. */
static float mis_weight(float own_pdf, float other_pdf) {
    return 1 / (1 + square(other_pdf / own_pdf));
}

typedef struct {
    Ray shadow;
    Vec3 direction;
    Rgb irradiance; /* Radiance over pdf. */
    float pdf;      /* Infinite for a lamp. */
} Arrival;

static Arrival from_lamp(const Lamp *lamp, const SurfacePoint *lit) {
    if (lamp->directional) {
        const Vec3 direction = -normalize(transform_column(&lamp->to_world, Z));
        return (Arrival){ray_from(lit, direction, INFINITY), direction, lamp->strength, INFINITY};
    }
    const Vec3 position = transform_column(&lamp->to_world, 3), offset = position - lit->position;
    return (Arrival){ray_between(lit, position), normalize(offset),
                     lamp->strength / dot(offset, offset), INFINITY};
}

static Arrival from_area(const World *world, const AreaLight *light, const SurfacePoint *lit,
                         Vec2 u) {
    SurfacePoint point;
    area_light_sample(world, light, lit->position, u, &point);
    const Vec3 offset = point.position - lit->position, origin = clear_of(lit, offset);
    const float pdf = area_light_pdf(world, light, lit->position, &point);
    const Ray shadow = {origin, clear_of(&point, -offset) - origin, 0, SHORT_OF_TARGET};
    return (Arrival){shadow, normalize(offset), emitted(world, &point, -offset) * (1 / pdf), pdf};
}

static Arrival from_sky(const Sky *sky, const SurfacePoint *lit, Vec2 u) {
    const SkyLight light = sky_sample(sky, u);
    return (Arrival){ray_from(lit, light.direction, INFINITY), light.direction,
                     light.radiance / light.pdf, light.pdf};
}

static Arrival from_any(const Lights *lights, const Path *path, Vec2 u) {
    const float place = u.x * (float)lights->choices;
    size_t choice = min_size((size_t)place, lights->choices - 1);
    u.x = min_f(place - (float)choice, BELOW_ONE);
    if (choice < lights->lamp_count)
        return from_lamp(&lights->lamps[choice], &path->point);
    choice -= lights->lamp_count;
    if (choice < lights->areas.count)
        return from_area(path->world, &lights->areas.items[choice], &path->point, u);
    return from_sky(&lights->sky, &path->point, u);
}

void lights_sample(const Lights *lights, const Paths *paths, Shadows *shadows) {
    const size_t count = lights->choices > 0 ? paths->count : 0;
    const float choices = (float)lights->choices;
    Vec2 numbers[WAVEFRONT_PATHS];
    Arrival arrivals[WAVEFRONT_PATHS];
    if (count > 0)
        draw_numbers(paths, numbers);
    for (size_t k = 0; k < count; k++)
        arrivals[k] = from_any(lights, paths->items[k], numbers[k]);
    shadows->count = 0;
    for (size_t k = 0; k < count; k++) {
        Path *path = paths->items[k];
        const Arrival *arrival = &arrivals[k];
        const Scattering scattering = bsdf_towards(&path->bsdf, arrival->direction);
        const Rgb L =
            path->beta * scattering.f * arrival->irradiance *
            (scattering.cosine * choices * mis_weight(arrival->pdf / choices, scattering.pdf));
        shadows_add(shadows, path, arrival->shadow, L);
        shadows->count -= !(sum3(L) > 0 && sum3(L) < INFINITY);
    }
}

static float bounce_share(const Lights *lights, const Path *path, float light_pdf) {
    if (path->bounce.pdf == INFINITY || !(light_pdf > 0))
        return 1;
    return mis_weight(path->bounce.pdf, light_pdf / (float)lights->choices);
}

Rgb light_met(const Lights *lights, const Path *path) {
    if (!lights->area_of_shape)
        return BLACK;
    const Rgb L = emitted(path->world, &path->point, -path->ray.direction);
    if (is_black(L))
        return BLACK;
    const AreaLight *light = &lights->areas.items[lights->area_of_shape[path->point.shape]];
    return path->beta * L *
           bounce_share(lights, path,
                        area_light_pdf(path->world, light, path->ray.origin, &path->point));
}

Rgb light_beyond(const Lights *lights, const Path *path) {
    if (!lights->sky.environment.present)
        return BLACK;
    if (path->bounce.pdf == INFINITY)
        return path->beta * sky_seen(&lights->sky, path->ray.direction);
    const SkyLight light = sky_towards(&lights->sky, path->ray.direction);
    return path->beta * light.radiance * bounce_share(lights, path, light.pdf);
}
