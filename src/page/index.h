/* The viewer's index.html, with its style, its modules and a description of the stage inside it. A
 * page that is opened from a disk may not import files, so each module becomes a data: address. */
#pragma once

#include "base/context.h"

#include <jansson.h>

/* A page that lumat did not write, or that has been edited, is kept under another name. */
bool write_index(Context *ctx, const char *folder, const json_t *description);
