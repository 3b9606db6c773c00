/* The virtual stage's dome: an icosahedron whose triangles are split in four, again and again.
 * Each level keeps the lights of the one before, in their order. */
#include "transport/dome/dome.h"

enum { MOST_NEIGHBOURS = 6 };

typedef struct {
    float directions[3 * FINE_LIGHTS];
    uint32_t triangles[3 * (2 * FINE_LIGHTS - 4)];
    uint32_t lights, triangle_count;
    uint16_t parents[FINE_LIGHTS][2];
    uint16_t children[BASE_LIGHTS][MOST_NEIGHBOURS]; /* Of the newest level, up to the first 0. */
} Mesh;

static Vec3 vertex(const Mesh *mesh, size_t index) { return load3(mesh->directions + 3 * index); }

static void add_vertex(Mesh *mesh, Vec3 direction) {
    store3(mesh->directions + 3 * (size_t)mesh->lights++, normalize(direction));
}

/* The vertex between two others. The first of the edge's triangles appends it. */
static uint32_t vertex_between(Mesh *mesh, uint32_t a, uint32_t b) {
    const uint32_t low = a < b ? a : b, high = a + b - low;
    uint16_t *child = mesh->children[low];
    while (*child && mesh->parents[*child][1] != high)
        child++;
    if (!*child) {
        *child = (uint16_t)mesh->lights;
        mesh->parents[*child][0] = (uint16_t)low, mesh->parents[*child][1] = (uint16_t)high;
        add_vertex(mesh, vertex(mesh, a) + vertex(mesh, b));
    }
    return *child;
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
        add_vertex(mesh, corner);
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
    const uint32_t old_triangles = mesh->triangle_count;
    memset(mesh->children, 0, sizeof mesh->children);
    for (size_t t = 0; t < old_triangles; t++) {
        const uint32_t a = mesh->triangles[3 * t], b = mesh->triangles[3 * t + 1],
                       c = mesh->triangles[3 * t + 2];
        const uint32_t ab = vertex_between(mesh, a, b);
        const uint32_t bc = vertex_between(mesh, b, c);
        const uint32_t ca = vertex_between(mesh, c, a);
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
    while (mesh->lights < lights && mesh->lights < FINE_LIGHTS)
        subdivide(mesh);
    if (mesh->lights != lights) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "a dome has 12, 42, 162, 642 or 2562 lights, not %u", lights);
        return NULL;
    }
    SCOPED(dome_release)
    Dome *dome = dome_new(ctx, mesh->directions, lights, mesh->triangles, mesh->triangle_count);
    if (!dome || !(dome->parents = allocate(ctx, lights, sizeof *dome->parents)))
        return NULL;
    memcpy(dome->parents, mesh->parents, lights * sizeof *dome->parents);
    return TAKE(dome);
}

void dome_coarsen(const Dome *dome, uint32_t from, uint32_t to, Rgb *irradiance) {
    for (size_t light = from; light-- > to;)
        for (size_t k = 0; k < 2; k++)
            irradiance[dome->parents[light][k]] += irradiance[light] / 2;
}

void dome_refine(const Dome *dome, uint32_t from, uint32_t to, Rgb *values) {
    for (size_t light = from; light < to; light++)
        values[light] += (values[dome->parents[light][0]] + values[dome->parents[light][1]]) / 2;
}

typedef struct {
    const Dome *dome;
    uint16_t *next;
    uint32_t end; /* Of the level that is being listed. */
    bool is_listed[FINE_LIGHTS];
} Tour;

/* Lists the lights within triangle t of the level that has `count` triangles. */
static void visit(Tour *tour, size_t t, size_t count) {
    const bool is_finest = count == tour->dome->triangle_count;
    for (size_t k = 0; !is_finest && k < 4; k++)
        visit(tour, k == 1 ? t : count + 3 * t + k - (k > 0), 4 * count);
    for (size_t k = 0; is_finest && k < 3; k++) {
        const uint32_t light = tour->dome->triangles[3 * t + k];
        if (light < tour->end && !tour->is_listed[light])
            *tour->next++ = (uint16_t)light, tour->is_listed[light] = true;
    }
}

void dome_tour(const Dome *dome, uint16_t lights[FINE_LIGHTS]) {
    enum { FACES = 20 };
    Tour tour = {dome};
    tour.next = lights;
    for (tour.end = DEFAULT_LIGHTS; tour.end <= FINE_LIGHTS; tour.end = 4 * tour.end - 6)
        for (size_t t = 0; t < FACES; t++)
            visit(&tour, t, FACES);
}
