#include "trace/light/read.h"

#include "trace/light/emitter.h"

void read_emitter(Loader *loader, const Element *plugin, Shape *shape) {
    Emitter emitter = {.to_world = IDENTITY};
    TypeNames known = {""};
    while (emitter.model < EMITTER_MODEL_COUNT &&
           !has_any_type(plugin, EMITTERS[emitter.model]->names, &known))
        emitter.model++;
    const EmitterModel *model =
        emitter.model < EMITTER_MODEL_COUNT ? EMITTERS[emitter.model] : NULL;
    if (!model) {
        reject_type(loader, plugin, known.text);
        return;
    }
    if (!model->hit != !shape) { /* With an id, the shape that refers to it reads it. */
        if (shape || !attribute(plugin, "id"))
            reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
                   "the emitter type \"%s\" %s inside a shape", model->names[0],
                   shape ? "cannot be" : "must be");
        return;
    }
    refuse_medium(loader, plugin);
    get_number(loader, plugin, "sampling_weight", 1); /* It changes only Mitsuba's noise. */
    const bool made = model->read(loader, plugin, shape, &emitter);
    finish_plugin(loader, plugin);
    if (made && !loader->failed)
        succeeded(loader, plugin, LIST_PUSH(loader->ctx, &loader->scene->emitters, emitter));
}

Emitter constant_emitter(Rgb radiance) {
    return (Emitter){EMITTER_CONSTANT, .to_world = IDENTITY, .colour = radiance};
}

Emitter lamp_emitter(const Lamp *lamp, const Texture *white) {
    if (lamp->kind == LAMP_SPOT)
        return (Emitter){
            EMITTER_SPOT, .to_world = lamp->to_world, .colour = lamp->colour, .texture = white,
            .numbers = {[SPOT_CUTOFF_ANGLE] = lamp->outer, [SPOT_BEAM_WIDTH] = lamp->inner}};
    return (Emitter){lamp->kind == LAMP_SUN ? EMITTER_DIRECTIONAL : EMITTER_POINT,
                     .to_world = lamp->to_world, .colour = lamp->colour};
}

Transform read_placement(Loader *loader, const Element *plugin, const char *name, int column) {
    Transform to_world = get_transform(loader, plugin, "to_world");
    if (!find_property(loader, plugin, name))
        return to_world;
    if (find_property(loader, plugin, "to_world"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "give either \"%s\" or \"to_world\"", name);
    const Point p = get_point(loader, plugin, name, (Point){{0}});
    for (int axis = 0; axis < 3; axis++)
        to_world.m[axis][column] = p.at[axis];
    return to_world;
}

Transform read_environment_turn(Loader *loader, const Element *plugin) {
    for (size_t i = 0; i < loader->scene->emitters.count; i++)
        if (EMITTERS[loader->scene->emitters.items[i].model]->escaped)
            reject(loader, plugin, LUMAT_ERROR_FORMAT,
                   "a scene can have only one constant or envmap emitter");
    const Transform to_world = get_transform(loader, plugin, "to_world");
    if (uniform_scale(&to_world) == 0)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "an environment can be turned, but not stretched");
    return to_world;
}
