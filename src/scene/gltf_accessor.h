/* glTF's arrays of numbers, in any of their encodings. */
#pragma once

#include "scene/gltf_file.h"

/* Up to four numbers in each. A lane past an accessor's own is 0, but the fourth is 1. For free().
 */
Vec3 *gltf_vectors(Gltf *gltf, const json_t *index, size_t *count);

uint32_t *gltf_indices(Gltf *gltf, const json_t *index, size_t *count);
