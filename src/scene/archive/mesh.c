#include "scene/archive/fields.h"

#include "base/limits.h"

enum { HAS_NORMALS = 1, HAS_UVS = 2, HAS_TANGENTS = 4, HAS_COLOURS = 8, HAS_ALL = 15 };

/* Its plane, and about its share of the BVH. */
enum { TRACING_BYTES_PER_TRIANGLE = 64 };

/* An item in memory, and how many of its words are stored. */
typedef struct {
    size_t size, words;
} Item;

static const Item VECTOR = {sizeof(Vec3), 3}, FULL_VECTOR = {sizeof(Vec3), 4},
                  UV = {sizeof(Vec2), 2}, TRIANGLE = {3 * sizeof(uint32_t), 3};

static Grid grid_of(const void *items, size_t count, Item item, size_t word) {
    return (Grid){(char *)items + 4 * word, item.size, count, 1};
}

/* NULL puts nothing. */
static void put_array(Packer *out, const void *items, size_t count, Item item) {
    for (size_t word = 0; items && word < item.words; word++)
        put_grid(out, grid_of(items, count, item, word), 4);
}

void put_mesh(Packer *out, const Mesh *mesh) {
    const size_t vertices = mesh->vertex_count, triangles = mesh->triangle_count;
    put_u32(out, vertices), put_u32(out, triangles);
    put_u8(out, (mesh->normals ? HAS_NORMALS : 0) | (mesh->uvs ? HAS_UVS : 0) |
                    (mesh->tangents ? HAS_TANGENTS : 0) | (mesh->colours ? HAS_COLOURS : 0));
    put_array(out, mesh->corners, triangles, TRIANGLE);
    put_array(out, mesh->positions, vertices, VECTOR);
    put_array(out, mesh->normals, vertices, VECTOR);
    put_array(out, mesh->uvs, vertices, UV);
    put_array(out, mesh->tangents, vertices, FULL_VECTOR);
    put_array(out, mesh->colours, vertices, FULL_VECTOR);
    put_u32(out, mesh->attributes.count);
    for (size_t i = 0; i < mesh->attributes.count; i++) {
        const MeshAttribute *own = &mesh->attributes.items[i];
        put_text(out, own->name.text), put_u8(out, own->per_face);
        put_array(out, own->values, own->per_face ? triangles : vertices, VECTOR);
    }
}

/* For free(), or NULL. It has one item to spare, since Embree reads 16 bytes at a time. */
static void *take_array(Unpacker *in, size_t count, Item item) {
    if (!expect_bytes(in, 4 * item.words * count) ||
        !reserve_memory(in, (double)(count + 1) * (double)item.size))
        return NULL;
    void *items = allocate(in->ctx, count + 1, item.size);
    for (size_t word = 0; went_well(in, items != NULL) && word < item.words; word++)
        take_grid(in, grid_of(items, count, item, word), 4);
    return items;
}

static void take_attribute(Unpacker *in, Mesh *mesh) {
    MeshAttribute own;
    take_text(in, own.name.text, sizeof own.name.text);
    own.per_face = take_flag(in);
    own.values = take_array(in, own.per_face ? mesh->triangle_count : mesh->vertex_count, VECTOR);
    if (!went_well(in, own.values && LIST_PUSH(in->ctx, &mesh->attributes, own)))
        free(own.values);
}

void take_mesh(Unpacker *in, Mesh *mesh) {
    const size_t vertices = mesh->vertex_count = take_u32(in);
    const size_t triangles = mesh->triangle_count = take_u32(in);
    expect(in, triangles <= MAX_TRIANGLES, "has a mesh with too many triangles");
    const uint32_t has = take_choice(in, HAS_ALL, "has a mesh with an unknown array");
    mesh->corners = take_array(in, triangles, TRIANGLE);
    reserve_memory(in, (double)triangles * TRACING_BYTES_PER_TRIANGLE);
    mesh->positions = take_array(in, vertices, VECTOR);
    mesh->normals = has & HAS_NORMALS ? take_array(in, vertices, VECTOR) : NULL;
    mesh->uvs = has & HAS_UVS ? take_array(in, vertices, UV) : NULL;
    mesh->tangents = has & HAS_TANGENTS ? take_array(in, vertices, FULL_VECTOR) : NULL;
    mesh->colours = has & HAS_COLOURS ? take_array(in, vertices, FULL_VECTOR) : NULL;
    for (uint32_t left = take_count(in, sizeof(MeshAttribute)); left > 0 && !in->failed; left--)
        take_attribute(in, mesh);
}
