/* point: a lamp with no size.
 *     intensity   colour, 1
 *     position    or to_world */
#include "trace/light/emitter.h"
#include "trace/light/read.h"

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = read_placement(loader, plugin, "position", 3);
    emitter->colour = get_colour(loader, plugin, "intensity", WHITE);
    return true;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    (void)ctx, (void)world;
    light->power = 4 * PI * sum3(light->emitter.colour);
    return true;
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u) {
    (void)world, (void)u;
    const Vector position = v_splat(transform_column(&light->emitter.to_world, 3));
    const Vector offset = v_sub(position, *lit);
    return (LightSample){v_normalize(offset), position,
                         v_scale(v_splat(light->emitter.colour), 1 / v_dot(offset, offset)),
                         splat(INFINITY), NO_LANES};
}

const EmitterModel PER_ISA(POINT_EMITTER) = {{"point"}, false, read, prepare, sample};
