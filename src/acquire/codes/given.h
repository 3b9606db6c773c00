/* Whatever slides came with the photographs. */
#pragma once

#include "acquire/session/rig.h"

bool plan_given_slides(Context *ctx, const Rig *rig, const lumat_acquire_opts *opts, Plan *plan);
