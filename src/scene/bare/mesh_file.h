/* Mesh files, in any format. */
#pragma once

#include "scene/mesh/asset.h"
#include "scene/plugins.h"

/* Fills an asset that has its context and path, and perhaps a scene. It has a triangle to show. */
bool asset_read(Asset *asset);

/* All of a file's surfaces as one mesh, without their materials. Missing normals stay missing.
 * `flip_v` turns v from a file's upward to a bitmap's downward. Its positions are measured from
 * `origin`. */
bool mesh_read(Context *ctx, const char *path, bool flip_v, Mesh *mesh, Point *origin);

/* Reads the file that scene->name names. */
bool bare_mesh_read(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene);
