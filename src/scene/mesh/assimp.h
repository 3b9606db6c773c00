/* What the parts of the reader for Assimp's formats share. */
#pragma once

#include "scene/mesh/pose.h"

#include <assimp/scene.h>

static inline Vec3 to_vector(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

static inline Transform transform_of(const struct aiMatrix4x4 *m) {
    return (Transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

/* Its number in the asset, for meshes with vertex colours or for those without. 0 if it has none.
 */
uint32_t assimp_material(Asset *asset, const struct aiScene *imported, unsigned index,
                         bool painted);

typedef struct {
    const struct aiNode *node;
    uint32_t parent; /* It comes earlier in the list. The root is first. */
    Transform own, to_world;
    const struct aiMeshMorphAnim *morphing; /* The one that plays, or NULL. */
    double ticks_per_second, start;         /* Of that. */
} PosedNode;

/* A file's nodes in the asset's frame. Declare it SCOPED(posed_free). */
typedef struct {
    Asset *asset;
    LIST(PosedNode) nodes;
    struct json_t *places; /* Of each name in that list. */
} Posed;

bool assimp_pose(Asset *asset, Bytes file, const struct aiScene *imported, const Transform *root,
                 Posed *posed);
void posed_free(Posed *posed);

/* NULL if there is none. */
PosedNode *posed_node(const Posed *posed, const char *name);

/* Morphs and skins a copy of one of a node's meshes, and gives its placement. */
bool assimp_deform(const Posed *posed, const PosedNode *node, const struct aiMesh *source,
                   Mesh *mesh, Transform *placement);
