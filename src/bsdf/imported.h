/* A mesh file's own materials, as the nearest of ours. docs/scenes.md has the rules. */
#pragma once

#include "scene/scene.h"

struct aiScene;
struct aiMesh;

const Material *import_material(Context *ctx, Scene *scene, const struct aiScene *imported,
                                const struct aiMesh *part);
