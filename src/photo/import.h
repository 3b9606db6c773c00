/* A real light stage's T, from its one-light photographs. */
#pragma once

#include "image/image.h"

#include <lumat/import.h>

/* `source` is a .lp file or a folder, as photographs_list() takes. */
bool import_stage(Context *ctx, const char *source, const lumat_import_opts *opts,
                  const char *path);

bool import_images(Context *ctx, const Image *const *images, const double *directions, size_t count,
                   const lumat_import_opts *opts, const char *path);
