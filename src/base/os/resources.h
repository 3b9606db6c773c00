/* Whether a job can fit, asked before it starts. */
#pragma once

#include "base/context.h"

/* The machine's memory and swap, within the process's and container's limits. In bytes. */
double memory_limit(void);

bool check_memory(Context *ctx, const char *name, double bytes);

/* Against the free space where `path` is to be written. */
bool check_disk(Context *ctx, const char *path, double bytes);
