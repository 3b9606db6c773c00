/* The virtual light stage: a basis image for each light of a dome. */
#pragma once

#include "accel/world.h"

bool trace_stage(Context *ctx, const World *world, const lumat_stage_opts *opts, const char *path);
