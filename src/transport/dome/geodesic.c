/* The virtual stage's dome: an icosahedron whose triangles are split in four, again and again.
 * Each level keeps the lights of the one before, in their order. */
#include "transport/dome/dome.h"

enum { MOST_LIGHTS = 2562 };

typedef struct {
    float directions[3 * MOST_LIGHTS];
    uint32_t triangles[3 * (2 * MOST_LIGHTS - 4)];
    uint32_t lights, triangle_count;
} Mesh;

static Vec3 vertex(const Mesh *mesh, size_t index) { return load3(mesh->directions + 3 * index); }

/* The index of a direction, which is appended unless a vertex from `first` on has it. */
static uint32_t vertex_at(Mesh *mesh, uint32_t first, Vec3 direction) {
    const Vec3 unit = normalize(direction);
    for (uint32_t index = first; index < mesh->lights; index++)
        if (dot(vertex(mesh, index), unit) > 0.9999f)
            return index;
    store3(mesh->directions + 3 * (size_t)mesh->lights, unit);
    return mesh->lights++;
}

static void set_triangle(Mesh *mesh, size_t index, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corner = mesh->triangles + 3 * index;
    corner[0] = a, corner[1] = b, corner[2] = c;
}

/* The vertices are the corners of three golden rectangles. The faces are the triples of
 * neighbours. */
static void make_icosahedron(Mesh *mesh) {
    const float golden = (1 + sqrtf(5)) / 2;
    for (int k = 0; k < 12; k++) {
        Vec3 corner = BLACK;
        corner[k / 4] = k & 1 ? 1 : -1;
        corner[(k / 4 + 1) % 3] = k & 2 ? -golden : golden;
        vertex_at(mesh, 0, corner);
    }
    for (uint32_t i = 0; i < 12; i++)
        for (uint32_t j = i + 1; j < 12; j++)
            for (uint32_t k = i + 1; k < 12; k++) {
                const Vec3 a = vertex(mesh, i), b = vertex(mesh, j), c = vertex(mesh, k);
                if (j != k && dot(a, b) > 0 && dot(b, c) > 0 && dot(c, a) > 0 &&
                    dot(a, cross(b, c)) > 0)
                    set_triangle(mesh, mesh->triangle_count++, i, j, k);
            }
}

static void subdivide(Mesh *mesh) {
    const uint32_t old_lights = mesh->lights, old_triangles = mesh->triangle_count;
    for (size_t t = 0; t < old_triangles; t++) {
        const uint32_t a = mesh->triangles[3 * t], b = mesh->triangles[3 * t + 1],
                       c = mesh->triangles[3 * t + 2];
        const uint32_t ab = vertex_at(mesh, old_lights, vertex(mesh, a) + vertex(mesh, b));
        const uint32_t bc = vertex_at(mesh, old_lights, vertex(mesh, b) + vertex(mesh, c));
        const uint32_t ca = vertex_at(mesh, old_lights, vertex(mesh, c) + vertex(mesh, a));
        set_triangle(mesh, t, ab, bc, ca);
        set_triangle(mesh, mesh->triangle_count++, a, ab, ca);
        set_triangle(mesh, mesh->triangle_count++, b, bc, ab);
        set_triangle(mesh, mesh->triangle_count++, c, ca, bc);
    }
}

Dome *dome_geodesic(Context *ctx, uint32_t lights) {
    SCOPED_MEMORY Mesh *mesh = allocate(ctx, 1, sizeof(Mesh));
    if (!mesh)
        return NULL;
    make_icosahedron(mesh);
    while (mesh->lights < lights && mesh->lights < MOST_LIGHTS)
        subdivide(mesh);
    if (mesh->lights == lights)
        return dome_new(ctx, mesh->directions, lights, mesh->triangles, mesh->triangle_count);
    record_failure(ctx, LUMAT_ERROR_ARGUMENT, "a dome has 12, 42, 162, 642 or 2562 lights, not %u",
                   lights);
    return NULL;
}
