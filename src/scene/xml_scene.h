/* Mitsuba 3 XML to a scene. docs/scenes.md lists the plugins and their properties. */
#pragma once

#include "scene/xml_properties.h"

/* `xml` is the content of the file that scene->name names. */
bool xml_scene_read(Context *ctx, Bytes xml, const lumat_scene_opts *opts, Scene *scene);

/* Each kind of plugin has its reader, in a file of its own. After a failure they return
 * harmless values, never NULL. */
const Texture *read_texture(Loader *loader, Element *plugin);
const Texture *constant_texture(Loader *loader, const Element *at, Rgb colour);
const Texture *get_texture(Loader *loader, const Element *plugin, const char *name, Rgb fallback);

Material read_material(Loader *loader, Element *plugin);
void read_shape(Loader *loader, const Element *plugin);
void read_emitter(Loader *loader, const Element *plugin);
void read_sensor(Loader *loader, const Element *plugin);

/* The pose and field of view that sensors and projectors share. */
Lens read_lens(Loader *loader, const Element *plugin);
