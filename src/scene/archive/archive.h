/* A scene as bytes, for a stage to keep. docs/internals/stored-scene.md gives the layout.
 *
 * It holds all that camera paths need, to the bit. It holds no lights, and names no file. */
#pragma once

#include "base/os/file.h"
#include "scene/scene.h"

/* The same scene gives the same bytes. They are for free(). */
bool scene_pack(Context *ctx, const Scene *scene, Bytes *bytes);

/* A hash of those same fields, and of the lights and all else that they leave out. */
bool scene_fingerprint(Context *ctx, const Scene *scene, uint64_t *fingerprint);

/* Gives the scene a material of the model that its `type` names. It fails with LUMAT_ERROR_FORMAT
 * if there is no such model, or if the parameters are not ones that the model can have. */
typedef const Material *(*RestoreMaterial)(Context *ctx, Scene *scene, const Material *material);

/* Trusts nothing in the bytes, and does not keep them. `name` is their file's. */
Scene *scene_unpack(Context *ctx, const char *name, Bytes bytes, RestoreMaterial restore);
