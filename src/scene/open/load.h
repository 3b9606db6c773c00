/* Picks the reader for a scene's name, and readies what it read for tracing. */
#pragma once

#include "base/os/file.h"
#include "scene/plugins.h"
#include "scene/scene.h"

/* `name` is an XML file, a mesh file or builtin:NAME. The scene borrows the images and the framing
 * of `earlier`, which may be NULL. */
Scene *scene_load(Context *ctx, const char *name, const lumat_scene_opts *opts,
                  const Plugins *plugins, const Scene *earlier);

/* Fails if a shape lacks an attribute that its material or its emission reads. */
bool check_attributes(Context *ctx, const Scene *scene);

/* The files of scenes/, which the build embeds. */

typedef struct {
    const char *name;
    Bytes xml;
} BuiltinScene;

/* The last has no name. */
extern const BuiltinScene BUILTIN_SCENES[];
