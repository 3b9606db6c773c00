/* Normals for a mesh whose file has none. */
#pragma once

#include "scene/mesh.h"

/* Smooths across edges of up to 60 degrees, and splits the vertices of sharper ones. Normals that
 * the mesh has already, and that are not zero, stay. */
bool mesh_crease(Context *ctx, Mesh *mesh);
