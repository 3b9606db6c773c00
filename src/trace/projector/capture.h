/* T from a scene's projector to its camera, traced from both ends in one pass. */
#pragma once

#include "base/jobs/parallel.h"
#include "trace/accel/world.h"
#include "transport/projector/projector.h"

/* Free `T` even if this fails. */
bool trace_transport(Context *ctx, const World *world, const lumat_capture_opts *opts,
                     Progress progress, ProjectorTransport *T);

/* Writes T, or a shard of it. */
bool trace_to_file(Context *ctx, const World *world, const lumat_capture_opts *opts,
                   const char *path);
