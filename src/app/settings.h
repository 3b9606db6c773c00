/* The options that go to the context, and so apply to every file that a command reads or writes. */
#pragma once

#include "app/command.h"

/* It also claims the outputs that need no numbering, and warns of options that have no effect. */
Exit apply_settings(lumat_context *ctx, const Command *command, const Arguments *args);

/* Makes sure that the job cannot read this file, unless it is the --pattern. */
lumat_status claim_output(lumat_context *ctx, const Arguments *args, const char *path);

/* Under any names. `b` may be NULL. */
bool is_same_file(const char *a, const char *b);

/* Has panoramas read in a stage's own colour space. */
lumat_status adopt_colour_space(lumat_context *ctx, const lumat_transport *T);
