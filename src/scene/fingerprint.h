/* A hash of all that a scene describes. Equal scenes give the same one on any machine. */
#pragma once

#include "scene/scene.h"

uint64_t scene_fingerprint(const Scene *scene);
