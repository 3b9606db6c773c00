/* Finding what a mesh's corners share, in linear time. */
#pragma once

#include "scene/mesh.h"

/* Numbers the distinct keys from 0, in the order in which they first appear. A key is `words`
 * words. Returns each key's number, for free(). */
uint32_t *weld(Context *ctx, const void *keys, size_t count, size_t words, uint32_t *distinct);

/* The same for points. */
uint32_t *weld_points(Context *ctx, const Vec3 *points, size_t count, uint32_t *distinct);

/* A mesh of some of another's triangles, or of all if `triangles` is NULL. If there are `labels`,
 * one for each of the other's corners, corners share a vertex only where their labels agree. */
bool mesh_extract(Context *ctx, const Mesh *whole, const uint32_t *triangles, uint32_t count,
                  const uint32_t *labels, Mesh *piece);

/* Does that to a whole mesh, in place. */
bool mesh_split(Context *ctx, Mesh *mesh, const uint32_t *labels);

/* Disjoint sets: each item starts as its own parent. For free(). */
uint32_t *sets_new(Context *ctx, size_t count);

static inline uint32_t set_of(uint32_t *parents, uint32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static inline void sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    const uint32_t first = set_of(parents, a), second = set_of(parents, b);
    parents[first > second ? first : second] = first > second ? second : first;
}

/* Normals for a mesh whose file has none. */

/* Smooths across edges of up to 60 degrees, and splits the vertices of sharper ones. Normals that
 * the mesh has already, and that are not zero, stay. */
bool mesh_crease(Context *ctx, Mesh *mesh);
