/* Whether a job can fit, asked before it starts. */
#pragma once

#include "base/context.h"

/* Against the machine's memory and swap, and the process's and container's limits. */
bool check_memory(Context *ctx, const char *name, double bytes);

/* Against the free space where `path` is to be written. */
bool check_disk(Context *ctx, const char *path, double bytes);
