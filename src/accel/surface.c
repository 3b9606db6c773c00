#include "accel/surface.h"

/* Only error along the normal counts, so a vast flat floor costs small objects no precision. */
static float rounding_error(Vec3 normal, Vec3 largest_coordinates) {
    return dot(abs3(normal) + 0x1p-10f, largest_coordinates) * 0x1p-20f;
}

static float turn_of(float x, float y) {
    const float turn = atan2f(y, x) / (2 * PI);
    return turn < 0 ? turn + 1 : turn;
}

/* u runs round the Z axis, and v from the +Z pole to the other. */
static void map_sphere(const Quadric *sphere, SurfacePoint *point) {
    const Vec3 p = to_local(&sphere->axes, point->geometric);
    const float ring = max_f(sqrtf(p[X] * p[X] + p[Y] * p[Y]), 1e-20f);
    point->texture.uv = (Vec2){turn_of(p[X], p[Y]), atan2f(ring, p[Z]) / PI};
    point->dp_du = to_world(&sphere->axes, (Vec3){-p[Y], p[X], 0}) * (2 * PI * sphere->radius);
    point->dp_dv = to_world(&sphere->axes, (Vec3){p[Z] * p[X] / ring, p[Z] * p[Y] / ring, -ring}) *
                   (PI * sphere->radius);
}

/* u runs from the centre to the rim, and v round it. */
static void map_disk(const Quadric *disk, float x, float y, SurfacePoint *point) {
    const float r = max_f(sqrtf(x * x + y * y), 1e-20f);
    point->texture.uv = (Vec2){r, turn_of(x, y)};
    point->dp_du = to_world(&disk->axes, (Vec3){x / r, y / r, 0});
    point->dp_dv = to_world(&disk->axes, (Vec3){-y / r, x / r, 0});
}

void quadric_point(const Quadric *quadric, Vec3 near, bool textured, SurfacePoint *point) {
    const Vec3 offset = near - quadric->centre;
    point->texture = (TexturePoint){.vertex_colour = WHITE};
    if (quadric->kind == SHAPE_SPHERE) {
        point->geometric = normalize(offset);
        point->position = quadric->centre + point->geometric * quadric->radius;
        if (textured)
            map_sphere(quadric, point);
    } else {
        const float x = dot(offset, quadric->to_x), y = dot(offset, quadric->to_y);
        point->geometric = quadric->axes.n;
        point->position = quadric->centre + to_world(&quadric->axes, (Vec3){x, y, 0});
        if (textured)
            map_disk(quadric, x, y, point);
    }
    point->shading = point->geometric;
    point->error = rounding_error(point->geometric, abs3(quadric->centre) + quadric->reach);
}

static Vec3 interpolate(const Vec3 *values, const uint32_t *corner, Vec2 weights) {
    const Vec3 first = values[corner[0]];
    return first + (values[corner[1]] - first) * weights.x +
           (values[corner[2]] - first) * weights.y;
}

/* Without usable texture coordinates, any tangents do. */
static void map_triangle(const Mesh *mesh, const uint32_t *corner, Vec2 weights, bool tangents,
                         SurfacePoint *point) {
    Vec2 first = {0, 0}, second = {0, 0};
    point->texture.uv = weights;
    if (mesh->uvs) {
        const Vec2 a = mesh->uvs[corner[0]], b = mesh->uvs[corner[1]], c = mesh->uvs[corner[2]];
        first = (Vec2){b.x - a.x, b.y - a.y};
        second = (Vec2){c.x - a.x, c.y - a.y};
        point->texture.uv = (Vec2){a.x + first.x * weights.x + second.x * weights.y,
                                   a.y + first.y * weights.x + second.y * weights.y};
    }
    if (!tangents)
        return;
    const float determinant = first.x * second.y - first.y * second.x;
    if (fabsf(determinant) > 1e-20f) {
        const Vec3 a = mesh->positions[corner[0]];
        const Vec3 ab = mesh->positions[corner[1]] - a, ac = mesh->positions[corner[2]] - a;
        point->dp_du = (ab * second.y - ac * first.y) / determinant;
        point->dp_dv = (ac * first.x - ab * second.x) / determinant;
    } else {
        const Frame any = frame_around(point->geometric);
        point->dp_du = any.s;
        point->dp_dv = any.t;
    }
}

Vec3 triangle_plane(const Mesh *mesh, size_t triangle) {
    const uint32_t *corner = mesh->corners + 3 * triangle;
    const Vec3 *p = mesh->positions, area = triangle_area_vector(mesh, triangle);
    const float size = largest(abs3(area));
    Vec3 plane = size > 0 ? normalize(area / size) : (Vec3){0, 0, 1};
    plane[3] = rounding_error(
        plane, max3(abs3(p[corner[0]]), max3(abs3(p[corner[1]]), abs3(p[corner[2]]))));
    return plane;
}

void mesh_point(const Mesh *mesh, uint32_t triangle, Vec3 plane, Vec2 weights, bool tangents,
                SurfacePoint *point) {
    const uint32_t *corner = mesh->corners + 3 * (size_t)triangle;
    point->position = interpolate(mesh->positions, corner, weights);
    point->geometric = point->shading = plane;
    point->error = plane[3];
    if (mesh->normals) {
        const Vec3 smooth = interpolate(mesh->normals, corner, weights);
        if (dot(smooth, smooth) > 1e-12f)
            point->shading = normalize(smooth);
    }
    point->texture.vertex_colour =
        mesh->colours ? interpolate(mesh->colours, corner, weights) : WHITE;
    map_triangle(mesh, corner, weights, tangents, point);
}
