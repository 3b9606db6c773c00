/* A mesh_attribute texture is read apart from the shapes that wear it. This sees that they fit. */
#pragma once

#include "scene/scene.h"

/* Fails if a shape lacks an attribute that its material or its emission reads. */
bool check_attributes(Context *ctx, const Scene *scene);
