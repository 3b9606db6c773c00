/* Mesh files, in any format. */
#pragma once

#include "scene/mesh/asset.h"

/* Fills an asset that has its context and path, and perhaps a scene. It has a triangle to show. */
bool asset_read(Asset *asset);

/* Takes all of an asset's surfaces as one mesh, whose positions are measured from `origin`. */
bool asset_join(Asset *asset, Mesh *mesh, Point *origin);

/* Those of a file at rest, without their materials. Missing normals stay missing. */
bool mesh_read(Context *ctx, const char *path, Mesh *mesh, Point *origin);
