/* Lists of one-light photographs: .lp files, and folders of EXRs that name their own light. */
#pragma once

#include "dome/dome.h"

typedef struct {
    char *path;
    Vec3 direction; /* A unit vector: x is right, y up, and z toward the camera. */
} Photograph;

/* Declare it SCOPED(photographs_free). */
typedef LIST(Photograph) Photographs;

void photographs_free(Photographs *photographs);

/* `path` is a .lp file or a folder. Every photograph in the result exists. */
bool photographs_list(Context *ctx, const char *path, Photographs *photographs);

/* Names light i's picture as `names` with i + 1 in place of its run of # signs. */
bool light_file_write(Context *ctx, const Dome *dome, const char *names, const char *path);
