/* File names with a place for a number: a run of # signs, or printf's %d or %04d. */
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char text[PATH_MAX + 16];
} FileName;

/* The last place counts. One in a folder that exists under that very name does not. */
bool has_number(const char *name);

/* A name with no place stays as it is. */
FileName with_number(const char *name, unsigned number);
