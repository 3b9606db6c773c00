/* A mesh file with its own materials. */
#pragma once

#include "scene/opening.h"

/* Reads the file that scene->name names. `names` is the sequence's name, which may have #### in it.
 */
bool bare_mesh_read(Context *ctx, const char *names, Opening *opening, Scene *scene);

/* Adds a file's surfaces with their own materials. They take the transform, the group, the media
 * and the flipping of `like`. */
bool add_mesh_file(Context *ctx, const char *path, Opening *opening, const Shape *like, bool flat,
                   Scene *scene);
