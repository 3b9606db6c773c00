/* The table of methods, and running one on a rig. */
#pragma once

#include "acquire/session.h"

/* NULL past the last. */
const Method *method_at(size_t index);

/* NULL names the default. Fails for an unknown name. */
const Method *find_method(Context *ctx, const char *name);

/* Measures T and stores it. Scratch files go beside `path`. */
bool acquire(Context *ctx, Rig *rig, const lumat_acquire_opts *opts, const char *path);
