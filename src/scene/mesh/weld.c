#include "scene/mesh/weld.h"

#include <xxhash.h>

uint32_t *weld(Context *ctx, const void *keys, size_t count, size_t words, uint32_t *distinct) {
    const size_t size = words * sizeof(uint32_t), slots = count + count / 2 + 1;
    const char *bytes = keys;
    SCOPED_MEMORY uint32_t *firsts = allocate(ctx, slots, sizeof(uint32_t)); /* From 1. */
    uint32_t *numbers = firsts ? allocate(ctx, count, sizeof(uint32_t)) : NULL;
    *distinct = 0;
    for (size_t i = 0; numbers && i < count; i++) {
        size_t slot = XXH3_64bits(bytes + i * size, size) % slots;
        while (firsts[slot] &&
               memcmp(bytes + (firsts[slot] - 1) * size, bytes + i * size, size) != 0)
            slot = slot + 1 < slots ? slot + 1 : 0;
        if (firsts[slot]) {
            numbers[i] = numbers[firsts[slot] - 1];
        } else {
            numbers[i] = (*distinct)++;
            firsts[slot] = (uint32_t)i + 1;
        }
    }
    return numbers;
}

uint32_t *weld_points(Context *ctx, const Vec3 *points, size_t count, uint32_t *distinct) {
    SCOPED_MEMORY float *keys = allocate(ctx, count, 3 * sizeof(float));
    for (size_t i = 0; keys && i < count; i++)
        store3(keys + 3 * i, points[i] + 0.0f); /* That makes -0 into 0. */
    return keys ? weld(ctx, keys, count, 3, distinct) : NULL;
}

/* Sets a pointer variable to the values at `indices`, unless there are no values. */
static bool pick(Context *ctx, const void *values, size_t size, const uint32_t *indices,
                 size_t count, void *pointer_variable) {
    if (!values)
        return true;
    char *picked = allocate(ctx, count, size);
    for (size_t i = 0; picked && i < count; i++)
        memcpy(picked + i * size, (const char *)values + (indices ? indices[i] : i) * size, size);
    memcpy(pointer_variable, &picked, sizeof picked);
    return picked != NULL;
}

static bool copy_values(Context *ctx, const Mesh *whole, const uint32_t *vertices,
                        const uint32_t *triangles, Mesh *piece) {
    const size_t count = piece->vertex_count;
    for (size_t i = 0; i < whole->attributes.count; i++) {
        const MeshAttribute *from = &whole->attributes.items[i];
        if (!LIST_PUSH(ctx, &piece->attributes, (MeshAttribute){from->name, from->per_face}) ||
            !pick(ctx, from->values, sizeof(Vec3), from->per_face ? triangles : vertices,
                  from->per_face ? piece->triangle_count : count,
                  &piece->attributes.items[i].values))
            return false;
    }
    for (size_t v = 0; v < count; v++)
        piece->positions[v] = whole->positions[vertices[v]];
    return pick(ctx, whole->normals, sizeof(Vec3), vertices, count, &piece->normals) &&
           pick(ctx, whole->uvs, sizeof(Vec2), vertices, count, &piece->uvs) &&
           pick(ctx, whole->tangents, sizeof(Vec3), vertices, count, &piece->tangents) &&
           pick(ctx, whole->colours, sizeof(Rgb), vertices, count, &piece->colours);
}

bool mesh_extract(Context *ctx, const Mesh *whole, const uint32_t *triangles, uint32_t count,
                  const uint32_t *labels, Mesh *piece) {
    const size_t corners = 3 * (size_t)count;
    SCOPED_MEMORY uint32_t(*keys)[2] = allocate(ctx, corners, sizeof *keys);
    for (size_t c = 0; keys && c < corners; c++) {
        const size_t from = triangles ? 3 * (size_t)triangles[c / 3] + c % 3 : c;
        keys[c][0] = whole->corners[from], keys[c][1] = labels ? labels[from] : 0;
    }
    uint32_t distinct = 0;
    SCOPED_MEMORY uint32_t *numbers = keys ? weld(ctx, keys, corners, 2, &distinct) : NULL;
    SCOPED_MEMORY uint32_t *vertices = numbers ? allocate(ctx, distinct, sizeof(uint32_t)) : NULL;
    if (!vertices || !mesh_new(ctx, distinct, count, 0, piece))
        return false;
    for (size_t c = 0; c < corners; c++) {
        piece->corners[c] = numbers[c];
        vertices[numbers[c]] = keys[c][0];
    }
    return copy_values(ctx, whole, vertices, triangles, piece);
}

bool mesh_split(Context *ctx, Mesh *mesh, const uint32_t *labels) {
    SCOPED(mesh_free) Mesh whole = *mesh;
    *mesh = (Mesh){0};
    return mesh_extract(ctx, &whole, NULL, whole.triangle_count, labels, mesh);
}

uint32_t *sets_new(Context *ctx, size_t count) {
    uint32_t *parents = allocate(ctx, count, sizeof(uint32_t));
    for (uint32_t i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}
