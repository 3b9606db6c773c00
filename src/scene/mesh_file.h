/* Mesh files, through Assimp. */
#pragma once

#include "scene/mesh.h"

struct aiScene;
struct aiMesh;

/* Triangles in world space. Parts without normals get none, or with `crease` get smooth ones that
 * keep sharp edges. Declare the result SCOPED(import_release). */
const struct aiScene *import_file(Context *ctx, const char *path, bool crease);
void import_release(const struct aiScene **imported);

/* Joins parts into one mesh. Lines and points are left out, so it may have no triangles.
 * `flip_v` turns v from a file's upward to a bitmap's downward. */
bool mesh_from_parts(Context *ctx, const char *path, struct aiMesh *const *parts, size_t count,
                     bool flip_v, Mesh *mesh);

/* All of a file's surfaces as one mesh, without their materials. */
bool mesh_read(Context *ctx, const char *path, bool flip_v, Mesh *mesh);
