/* Waiting for another program, in a way that the user can cancel. */
#pragma once

#include "base/context.h"

#include <sys/types.h>

/* `status` is as waitpid() gives it. A cancel ends the child, and all that it has started. */
bool await_child(Context *ctx, pid_t child, int *status);
