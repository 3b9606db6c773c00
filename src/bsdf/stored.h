/* The scene that a stage keeps, made ready for rays. */
#pragma once

#include "accel/world.h"
#include "base/file.h"

/* From the bytes of scene_pack(), which it neither trusts nor keeps. `name` is their file's. */
World *world_unpack(Context *ctx, const char *name, Bytes bytes);
