/* A scene as bytes, for a stage to keep. docs/stored-scene.md gives the layout.
 *
 * It holds all that camera paths need, to the bit. It holds no lights, and names no file. */
#pragma once

#include "base/file.h"
#include "scene/scene.h"

/* The same scene gives the same bytes. They are for free(). */
bool scene_pack(Context *ctx, const Scene *scene, Bytes *bytes);
