/* glTF's primitives. */
#pragma once

#include "scene/gltf_material.h"

/* With the texture coordinates that the material needs. It has no triangles if it is no surface. */
bool gltf_primitive(Gltf *gltf, const json_t *json, const GltfMaterial *material, Mesh *mesh);
