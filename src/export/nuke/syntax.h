/* How a Nuke script spells paths, keys and the end of a node. */
#pragma once

#include "base/memory.h"
#include "base/os/file.h"

#include <stdio.h>

enum { NODE_COLUMN = 110, NODE_ROW = 60 }; /* Of the node graph. */

/* The frames that a knob has keys for. */
typedef struct {
    uint32_t first, count;
} KeyRange;

/* Nuke takes relative paths from where it was started. A sequence's name has #### in it. For
 * free(). */
char *absolute_path(Context *ctx, const char *path, bool is_sequence);

void print_path(FILE *script, const char *knob, const char *path);

/* For a knob that Nuke takes as it is, such as one that holds Python. */
void print_text(FILE *script, const char *knob, Bytes text);

/* Prints `width` numbers. Those of one frame are `stride` after the last frame's, and each that
 * changes is a curve. It returns whether any does. */
bool print_keys(FILE *script, KeyRange range, const double *values, size_t width, size_t stride);

/* `number` is added to the name, unless it is 0. */
void end_node(FILE *script, const char *name, size_t number, size_t column, size_t row);
