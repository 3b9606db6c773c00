/* A mesh file as a whole scene: its own materials, a camera that frames it, and white light. */
#pragma once

#include "scene/plugins.h"

/* Reads the file that scene->name names. */
bool bare_mesh_read(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene);
