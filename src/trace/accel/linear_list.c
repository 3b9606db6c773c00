#include "trace/accel/linear_list.h"

static Vec3 corner_of(const Mesh *mesh, size_t triangle, size_t k) {
    return mesh->positions[mesh->corners[3 * triangle + k % 3]];
}

/* One corner of the first triangle, mirrored through the far edge, must give the second. */
bool find_parallelogram(const Mesh *mesh, size_t triangle, Parallelogram *found) {
    if (triangle + 1 >= mesh->triangle_count ||
        !(dot(triangle_area_vector(mesh, triangle), triangle_area_vector(mesh, triangle + 1)) > 0))
        return false;
    for (size_t k = 0; k < 3; k++) {
        const Vec3 a = corner_of(mesh, triangle, k), b = corner_of(mesh, triangle, k + 1),
                   c = corner_of(mesh, triangle, k + 2);
        const Vec3 expected[] = {b, c, b + c - a};
        const Vec3 tolerance = 0x1p-22f * (abs3(a) + abs3(b) + abs3(c));
        unsigned matched = 0;
        for (size_t pair = 0; pair < 9; pair++) {
            const Vec3 error = abs3(corner_of(mesh, triangle + 1, pair / 3) - expected[pair % 3]);
            matched |= (unsigned)(largest(error - tolerance) <= 0) << pair % 3;
        }
        if (matched == 7) {
            *found = (Parallelogram){a, {b - a, c - a}};
            return true;
        }
    }
    return false;
}

/* A shape with no area has NaNs, which no ray hits. */
static Listed flat_shape(ListedKind kind, Parallelogram p) {
    const Vec3 area = cross(p.sides[0], p.sides[1]), normal = normalize(area / largest(abs3(area)));
    const float size = dot(area, normal);
    return (Listed){p.corner, normal, cross(p.sides[1], normal) / size,
                    cross(normal, p.sides[0]) / size, .kind = kind};
}

static Parallelogram spanned_by(const Mesh *mesh, size_t triangle) {
    const Vec3 a = corner_of(mesh, triangle, 0);
    return (Parallelogram){a, {corner_of(mesh, triangle, 1) - a, corner_of(mesh, triangle, 2) - a}};
}

/* A triangle's corners are corners of the parallelogram, so these are all whole numbers. */
static ListedHalf half_of(Parallelogram p, const Mesh *mesh, uint32_t shape, uint32_t triangle) {
    const Listed own = flat_shape(LISTED_TRIANGLE, spanned_by(mesh, triangle));
    const Vec3 steps[] = {p.sides[0], p.sides[1], p.corner - own.origin};
    ListedHalf half = {.shape = shape, .triangle = triangle};
    for (size_t k = 0; k < 3; k++) {
        half.to_second[k] = roundf(dot(steps[k], own.to_u));
        half.to_third[k] = roundf(dot(steps[k], own.to_v));
    }
    return half;
}

static bool add(LinearList *list, Listed item, ListedHalf near_half, ListedHalf far_half) {
    if (list->count == MOST_IN_LINEAR_LIST)
        return false;
    list->halves[2 * (size_t)list->count] = near_half;
    list->halves[2 * (size_t)list->count + 1] = far_half;
    list->items[list->count++] = item;
    return true;
}

static bool add_mesh(LinearList *list, const Mesh *mesh, uint32_t shape) {
    for (uint32_t first = 0, last; first < mesh->triangle_count; first = last + 1) {
        Parallelogram p = spanned_by(mesh, first);
        last = first + find_parallelogram(mesh, first, &p);
        if (!add(list, flat_shape(last > first ? LISTED_PARALLELOGRAM : LISTED_TRIANGLE, p),
                 half_of(p, mesh, shape, first), half_of(p, mesh, shape, last)))
            return false;
    }
    return true;
}

static bool add_quadric(LinearList *list, const Quadric *q, uint32_t shape) {
    const ListedKind kind = q->kind == SHAPE_SPHERE ? LISTED_SPHERE
                            : q->kind == SHAPE_DISK ? LISTED_DISK
                                                    : LISTED_CYLINDER;
    const Vec3 normal = kind == LISTED_CYLINDER ? q->to_z : q->axes.n;
    const ListedHalf whole = {.shape = shape};
    return add(list, (Listed){q->centre, normal, q->to_x, q->to_y, q->radius, kind}, whole, whole);
}

static bool add_all(LinearList *list, const Geometry *geometries, size_t count, bool with_meshes) {
    list->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (geometries[i].group)
            continue;
        if (geometries[i].quadric ? !add_quadric(list, geometries[i].quadric, i)
                                  : with_meshes && !add_mesh(list, geometries[i].mesh, i))
            return false;
    }
    return true;
}

bool linear_list_take(LinearList *list, Geometry *geometries, size_t count, bool has_instances) {
    const bool all = !has_instances && add_all(list, geometries, count, true);
    if (!all && !(add_all(list, geometries, count, false) && list->count <= MOST_LISTED_BESIDE_BVH))
        list->count = 0;
    for (size_t k = 0; k < list->count; k++)
        geometries[list->halves[2 * k].shape] = (Geometry){0};
    return all;
}
