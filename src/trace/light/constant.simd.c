/* constant: an even sky. It is not sampled, since a BSDF's own samples find it best.
 *     radiance   colour, 1 */
#include "trace/light/emitter.h"
#include "trace/light/read.h"

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = read_environment_turn(loader, plugin);
    emitter->colour = get_colour(loader, plugin, "radiance", WHITE);
    return true;
}

static LightValue escaped(const Light *light, const Vector *direction, Mask looked_at) {
    (void)direction, (void)looked_at;
    return (LightValue){v_splat(light->emitter.colour), ZERO};
}

const EmitterModel PER_ISA(CONSTANT_EMITTER) = {{"constant"}, true, read, .escaped = escaped};
