/* Picks the reader for a scene's name, and readies what it read for tracing. */
#pragma once

#include "scene/plugins.h"

/* `name` is an XML file, a mesh file or builtin:NAME. */
Scene *scene_load(Context *ctx, const char *name, const lumat_scene_opts *opts,
                  const Plugins *plugins);
