/* glTF's materials and their textures. */
#pragma once

#include "scene/gltf_file.h"

typedef struct {
    uint32_t number;     /* In the asset. */
    uint32_t uv_set;     /* The one that its meshes take for their own, and for their tangents. */
    uint32_t other_sets; /* A bit for each that they need as an attribute. */
    bool has_maps;
} GltfMaterial;

enum { UV_SETS = 32 };

static inline AttributeName uv_set_name(uint32_t set) {
    AttributeName name = {""};
    snprintf(name.text, sizeof name.text, "TEXCOORD_%u", set);
    return name;
}

/* Adds it to the asset, for meshes with vertex colours or for those without. */
GltfMaterial gltf_material(Gltf *gltf, const json_t *material, bool painted);
