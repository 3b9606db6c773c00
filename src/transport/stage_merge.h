/* Joins the shards of a stage. Each is a stage that has only its own tiles. */
#pragma once

#include "transport/shard.h"

bool stage_merge(Context *ctx, const Parts *parts, const char *path);
