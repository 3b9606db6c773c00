/* A glTF 2 file: its JSON, and the bytes that it holds or names. */
#pragma once

#include "scene/mesh/pose.h"

#include <jansson.h>

typedef struct {
    Bytes bytes;
    enum { BYTES_BORROWED, BYTES_MAPPED, BYTES_DECODED } origin;
} GltfBuffer;

/* Declare it SCOPED(gltf_close). */
typedef struct {
    Asset *asset;
    json_t *root;
    Bytes chunk;         /* A GLB's binary one. */
    GltfBuffer *buffers; /* Each is loaded when it is first needed. */
    GltfBuffer *views;   /* Likewise, for those that meshopt has compressed. */
    Transform *to_world; /* Of each node. */
} Gltf;

bool gltf_open(Asset *asset, Bytes bytes, Gltf *gltf);
void gltf_close(Gltf *gltf);

/* Any of these takes NULL for an object that is not there, and then gives its fallback or NULL. */

static inline const json_t *member(const json_t *object, const char *key) {
    return json_object_get(object, key);
}

static inline const json_t *extension_of(const json_t *object, const char *name) {
    return member(member(object, "extensions"), name);
}

static inline double number_or(const json_t *number, double fallback) {
    return json_is_number(number) ? json_number_value(number) : fallback;
}

static inline bool string_is(const json_t *string, const char *text) {
    return json_is_string(string) && strcmp(json_string_value(string), text) == 0;
}

/* Up to four numbers. */
Vec3 vector_or(const json_t *array, Vec3 fallback);

/* A count, an offset or a code. It is 0 if it is not there. */
size_t gltf_size(Gltf *gltf, const json_t *object, const char *key);

/* The item of a top-level list, such as "meshes". It is a failure if `index` names none. */
const json_t *gltf_item(Gltf *gltf, const char *list, const json_t *index);

/* The bytes of a buffer view. They are NULL on failure. */
Bytes gltf_view(Gltf *gltf, const json_t *index);

/* Gives a bitmap its image, which is NULL on failure. */
void gltf_image(Gltf *gltf, const json_t *index, bool raw, Texture *bitmap);

/* Decodes a buffer view that EXT_meshopt_compression describes. */
bool meshopt_decode(Gltf *gltf, const json_t *compression, Bytes packed, GltfBuffer *view);

/* Up to four numbers in each. A lane past an accessor's own is 0, but the fourth is 1. For free().
 */
Vec3 *gltf_vectors(Gltf *gltf, const json_t *index, size_t *count);

uint32_t *gltf_indices(Gltf *gltf, const json_t *index, size_t *count);

/* All of an accessor's numbers, one after another. `count` counts those. For free(). */
float *gltf_numbers(Gltf *gltf, const json_t *index, size_t *count);

/* Writes the values that the animations have in the asset's frame into the JSON. */
bool gltf_animate(Gltf *gltf);

/* Adds a node's camera and lamp, if it has them. */
void gltf_fittings(Gltf *gltf, const json_t *node, const Transform *to_world);

/* glTF's materials and their textures. */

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

typedef struct {
    const json_t *weights; /* Of the morph targets. */
    const Skin *skin;      /* It may be NULL. */
} GltfPose;

/* With the texture coordinates that the material needs. It has no triangles if it is no surface. */
bool gltf_primitive(Gltf *gltf, const json_t *json, const GltfMaterial *material,
                    const GltfPose *pose, Mesh *mesh);
