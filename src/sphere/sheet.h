/* A picture of what was found: the sphere in a whole photograph, and then each highlight. */
#pragma once

#include "sphere/highlight.h"

#include <lumat/import.h>

typedef struct {
    const Image *overview;
    Outline in_overview;
    const Greys *crops;
    Outline in_crops;
    const Highlight *highlights;
    char *const *names;
} SheetContents;

Image *sphere_sheet(Context *ctx, const SheetContents *contents, const lumat_sphere_opts *opts);
