/* The table of methods, and running one on a rig. */
#pragma once

#include "acquire/session/session.h"

/* NULL past the last. */
const Method *method_at(size_t index);

/* NULL names the default. Fails for an unknown name. */
const Method *find_method(Context *ctx, const char *name);

/* Measures T and stores it. Scratch files go beside `path`. */
bool acquire(Context *ctx, Rig *rig, const lumat_acquire_opts *opts, const char *path);

/* A method's slides as files, for a projector that lumat does not drive. */

bool write_slides(Context *ctx, const Plan *plan, const char *folder, uint64_t *count);

/* Fails if the method has no list of slides. */
bool check_has_slides(Context *ctx, const Method *method);
