/* Meshes that Draco compressed, as glTF files hold them. */
#pragma once

#include "base/os/file.h"

typedef struct DracoMesh DracoMesh;

/* Declare the result SCOPED(draco_release). */
DracoMesh *draco_decode(Context *ctx, Bytes bytes, uint32_t *vertices, uint32_t *triangles);
void draco_release(DracoMesh **mesh);

void draco_corners(const DracoMesh *mesh, uint32_t *corners);

/* Four floats for each vertex, as gltf_vectors() gives them. False if it has no such attribute. */
bool draco_attribute(DracoMesh *mesh, uint32_t id, bool normalized, float *values);
