/* Emitters join a scene through the table of emitters. */
#pragma once

#include "scene/mitsuba/properties.h"

/* `shape` is the one that the emitter is inside, which joins the scene next, or NULL. */
void read_emitter(Loader *loader, const Element *plugin, Shape *shape);

Emitter constant_emitter(Rgb radiance);
Emitter lamp_emitter(const Lamp *lamp, const Texture *white);

/* For the models: "to_world", or else the point `name` as one of its columns. */
Transform read_placement(Loader *loader, const Element *plugin, const char *name, int column);

/* The turn of a scene's one environment. */
Transform read_environment_turn(Loader *loader, const Element *plugin);
