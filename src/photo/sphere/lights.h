/* The lamp of each photograph in a folder, from its highlight on a glossy sphere. */
#pragma once

#include "base/math/vector.h"
#include "base/os/folder.h"
#include "photo/sphere/highlight.h"

#include <lumat/import.h>

/* Declare it SCOPED(sphere_lights_free). */
typedef struct {
    Names names;
    Vec3 *directions; /* x is right, y up, and z toward the camera. Zero if it is left out. */
    double circle[3];
    lumat_image *sheet; /* If the options ask for it. */
} SphereLights;

bool find_sphere_lights(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                        SphereLights *lights);
void sphere_lights_free(SphereLights *lights);

/* A picture of what was found: the sphere in a whole photograph, and then each highlight. */

typedef struct {
    const Image *overview;
    Outline in_overview;
    const Greys *crops;
    Outline in_crops;
    const Highlight *highlights;
    char *const *names;
} SheetContents;

Image *sphere_sheet(Context *ctx, const SheetContents *contents, const lumat_sphere_opts *opts);
