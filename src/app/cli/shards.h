/* --shard, and the name of a shard's file. */
#pragma once

#include "app/command.h"

typedef struct {
    lumat_shard shard;
    char path[4200];
} ShardOutput;

/* Without --shard, it is 0 of 0. */
Exit choose_shard(const Arguments *args, lumat_shard *shard);

/* Without --shard, this is the whole job and -o as it is. */
Exit read_shard(lumat_context *ctx, const Arguments *args, ShardOutput *output);
