/* A lighting as a path tracer's emitters. This gives the truth that a relit picture is judged by.
 */
#include "lighting/lighting.h"

#include "image/panorama/panorama.h"
#include "trace/render/render.h"

/* A set whose lamps are near is seen at no more than this size, since each texel takes rays. */
static const Size MOST_NEAR = {1024, 512};

typedef struct {
    LIST(Emitter) emitters;
    Localized localized;
    Image *places;
} Stand;

static void stand_free(Stand *stand) {
    free(stand->emitters.items);
    image_free(stand->localized.panorama);
    image_free(stand->places);
}

/* For each texel, the normal of the set there and its nearness. */
static Image *find_places(Context *ctx, const Lighting *lighting, Size size) {
    View view;
    Image *places = view_new(ctx, lighting->environment.set, lighting->environment.at, &view)
                        ? image_new(ctx, size, 4)
                        : NULL;
    for (size_t i = 0; places && i < pixel_count(size); i++) {
        VirtualLamp lamp = {texel_direction(size, i)};
        place_on_set(&view, PI / (float)size.height, lighting->scale, &lamp);
        store3(image_pixel(places, i), lamp.normal);
        image_pixel(places, i)[3] = lamp.nearness;
    }
    return places;
}

static bool add_environment(Context *ctx, const Lighting *lighting, const Scene *scene,
                            Stand *stand) {
    const LightingEnvironment *environment = &lighting->environment;
    const bool is_near = has_scale(lighting);
    const Size size = is_near ? environment_size_within(environment, MOST_NEAR) : (Size){0};
    const Image *panorama = environment_panorama(ctx, environment, &stand->localized, size, false);
    return panorama &&
           check_lighting_space(ctx, panorama->primaries, scene->name, scene->primaries) &&
           (!is_near || (stand->places = find_places(ctx, lighting, panorama->size))) &&
           LIST_PUSH(ctx, &stand->emitters,
                     (Emitter){EMITTER_ENVMAP,
                               .to_world = rotation((Point){{0, 1, 0}}, lighting->rotate),
                               .colour = WHITE, .image = panorama, .places = stand->places});
}

static bool add_lamp(Context *ctx, DistantLamp lamp, Stand *stand) {
    Emitter disc = {EMITTER_DIRECTIONAL, .colour = lamp.irradiance, .numbers = {lamp.radius}};
    for (int axis = X; axis <= Z; axis++)
        disc.to_world.m[axis][Z] = -lamp.direction[axis];
    return LIST_PUSH(ctx, &stand->emitters, disc);
}

static bool set_up(Context *ctx, const Lighting *lighting, const Scene *scene, Stand *stand) {
    SCOPED(distant_lamps_free) DistantLamps lamps = {0};
    if (!list_distant_lamps(ctx, lighting, &lamps))
        return false;
    for (size_t i = 0; i < lamps.count; i++)
        if (!add_lamp(ctx, lamps.items[i], stand))
            return false;
    if (lighting->environment_off && lighting->background && !lighting->plate)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a render cannot show an environment that gives no light");
    return !has_environment_light(lighting) || add_environment(ctx, lighting, scene, stand);
}

Image *render_under(Context *ctx, const World *world, const Lighting *lighting,
                    const lumat_render_opts *opts, Progress progress) {
    SCOPED(stand_free) Stand stand = {0};
    Lighting placed = *lighting;
    lighting_look_from(&placed, world);
    if (!set_up(ctx, &placed, world->scene, &stand))
        return NULL;
    const OtherLights lights = {stand.emitters.items, stand.emitters.count,
                                lighting->background && !lighting->plate};
    SCOPED_IMAGE Image *subject = render(ctx, world, opts, &lights, progress);
    if (!subject || !lighting->plate)
        return TAKE(subject);
    Image *plate = image_fitted(ctx, lighting->plate, subject->size, subject->primaries);
    if (plate)
        image_put_over(subject, NULL, plate, plate);
    return plate;
}
