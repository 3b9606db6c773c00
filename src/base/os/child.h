/* Running another program, in a way that the user can cancel. */
#pragma once

#include "base/context.h"

/* The shell runs the script with these two as "$@", and its output goes to stderr. A cancel ends
 * it, and all that it has started. A failure's message, such as "was cancelled", has no subject. */
bool run_shell(Context *ctx, char *script, char *first, char *second);
