/* Folders of pictures. */
#pragma once

#include "base/memory.h"

typedef LIST(char *) Names;

void names_free(Names *names);

/* It may exist already. */
bool folder_make(Context *ctx, const char *path);

/* The names of its image files, with 2 before 10. Hidden files and all others are left out. */
bool folder_images(Context *ctx, const char *path, Names *names);
