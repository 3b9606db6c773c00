/* A floor that reaches the horizon, added to a scene that is already in place. */
#pragma once

#include "scene/plugins.h"

bool add_ground(Context *ctx, const lumat_ground *ground, const Plugins *plugins, Scene *scene);
