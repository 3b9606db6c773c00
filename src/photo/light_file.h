/* Lists of one-light photographs: .lp files, folders of EXRs that name their own light, and
 * folders of photographs that show a sphere. */
#pragma once

#include "base/os/folder.h"
#include "photo/sphere/lights.h"
#include "transport/stage/stage.h"

typedef struct {
    char *path;
    Vec3 direction; /* A unit vector: x is right, y up, and z toward the camera. */
} Photograph;

/* Declare it SCOPED(photographs_free). */
typedef struct {
    Photograph *items;
    size_t count, capacity;
    bool is_from_sphere;
    Vec2 sphere; /* Its centre, in pixels. The directions are as seen from there. */
} Photographs;

void photographs_free(Photographs *photographs);

/* `path` is a .lp file or a folder. Every photograph in the result exists. The options are for
 * a folder that says nothing of its lights. */
bool photographs_list(Context *ctx, const char *path, const lumat_sphere_opts *opts,
                      Photographs *photographs);

/* Names light i's picture as `names` with i + 1 in place of its run of # signs. */
bool light_file_write(Context *ctx, const Dome *dome, const char *names, const char *path);

/* Names the folder's photographs as they are seen from the file, and commits it. */
bool light_file_write_found(Context *ctx, const char *folder, const SphereLights *lights,
                            Output *output);

/* Refuses the name of a stage or a picture, which a slip of the hand would otherwise destroy. */
bool light_file_open(Context *ctx, const char *path, Output *output);
