/* Mitsuba 3 XML to a scene. docs/scenes.md lists the plugins and their properties. */
#pragma once

#include "scene/xml_properties.h"

/* `xml` is the content of the file that scene->name names. */
bool xml_scene_read(Context *ctx, Bytes xml, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene);
