/* Making and listing folders. */
#pragma once

#include "base/memory.h"

typedef LIST(char *) Names;

void names_free(Names *names);

/* It may exist already. */
bool folder_make(Context *ctx, const char *path);

/* The wanted names in a folder, with 2 before 10. Hidden files are left out. */
bool folder_list(Context *ctx, const char *path, bool (*is_wanted)(const char *name), Names *names);
