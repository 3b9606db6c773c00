/* A mesh file's own materials, as the nearest of ours. docs/meshes.md has the rules. */
#pragma once

#include "scene/pbr.h"
#include "scene/scene.h"

const Material *import_material(Context *ctx, Scene *scene, const Pbr *pbr);
