/* Files that a job is going to replace, and which it therefore must not read. */
#pragma once

#include "base/context.h"

#include <sys/stat.h>

/* It does nothing unless the file exists. */
bool claim_output(Context *ctx, const char *path);
void claims_free(void **claims);

/* Fails if this file has been claimed, under any name. */
bool check_unclaimed(Context *ctx, const char *path, const struct stat *status);
