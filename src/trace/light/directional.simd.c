/* directional: parallel light, such as a sun with no size.
 *     irradiance   colour, 1
 *     direction    in which it travels; or to_world, which turns +Z */
#include "trace/light/emitter.h"
#include "trace/light/read.h"

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = read_placement(loader, plugin, "direction", Z);
    emitter->colour = get_colour(loader, plugin, "irradiance", WHITE);
    if (is_black(transform_axes(&emitter->to_world).n))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "the light's direction is zero");
    return true;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    (void)ctx, (void)world;
    light->power = sum3(light->emitter.colour);
    return true;
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u) {
    (void)world, (void)u;
    const Vec3 wi = -normalize(transform_column(&light->emitter.to_world, Z));
    return (LightSample){v_splat(wi), *lit, v_splat(light->emitter.colour), splat(INFINITY),
                         ALL_LANES};
}

const EmitterModel PER_ISA(DIRECTIONAL_EMITTER) = {{"directional"}, true, read, prepare, sample};
