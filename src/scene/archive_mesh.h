/* A stored scene's meshes. Each coordinate of each array is a grid of one row. */
#pragma once

#include "scene/archive_fields.h"
#include "scene/mesh.h"

void put_mesh(Packer *out, const Mesh *mesh);

/* The mesh is for mesh_free(), even if this fails. */
void take_mesh(Unpacker *in, Mesh *mesh);
