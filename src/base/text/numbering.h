/* File names with a place for a number: a run of # signs, or printf's %d or %04d. */
#pragma once

#include <lumat/shot.h>

typedef struct {
    char text[LUMAT_NAME_BYTES];
} FileName;

/* The last place counts. One in a folder that exists under that very name does not. */
bool has_number(const char *name);

/* It has a place, and no file has that very name. */
bool is_sequence(const char *name);

/* A name with no place stays as it is. */
FileName with_number(const char *name, unsigned number);
