/* Each lane may be on another shape, so its vertices are fetched and interpolated on their own. The
 * results are then turned into lanes together. */
#include "trace/accel/surface.h"

#include "image/panorama/panorama.h"

typedef struct {
    Vec3 position, plane, shading, uv, dp_du, dp_dv; /* The shading's fourth lane is the bulge. */
} Fetched;

INLINE float turn_of(float x, float y) {
    const float turn = quick_atan2(y, x) / (2 * PI);
    return turn < 0 ? turn + 1 : turn;
}

/* u runs round the Z axis, and v from the +Z pole to the other. */
static void map_sphere(const Quadric *sphere, Fetched *point) {
    const Vec3 p = to_local(&sphere->axes, point->plane);
    const float ring = max_f(sqrtf(p[X] * p[X] + p[Y] * p[Y]), 1e-20f);
    point->uv = (Vec3){turn_of(p[X], p[Y]), quick_atan2(ring, p[Z]) / PI};
    point->dp_du = to_world(&sphere->axes, (Vec3){-p[Y], p[X], 0}) * (2 * PI * sphere->radius);
    point->dp_dv = to_world(&sphere->axes, (Vec3){p[Z] * p[X] / ring, p[Z] * p[Y] / ring, -ring}) *
                   (PI * sphere->radius);
}

/* u runs from the centre to the rim, and v round it. */
static void map_disk(const Quadric *disk, float x, float y, Fetched *point) {
    const float r = max_f(sqrtf(x * x + y * y), 1e-20f);
    point->uv = (Vec3){r, turn_of(x, y)};
    point->dp_du = to_world(&disk->axes, (Vec3){x / r, y / r, 0});
    point->dp_dv = to_world(&disk->axes, (Vec3){-y / r, x / r, 0});
}

/* u runs round the axis, and v along it. Rounding on either axis across it counts as error. */
static void fetch_cylinder(const Quadric *cylinder, Vec3 offset, bool mapped, Fetched *point) {
    const Frame *axes = &cylinder->axes;
    const Vec3 p = normalize((Vec3){dot(offset, cylinder->to_x), dot(offset, cylinder->to_y), 0});
    const float z = dot(offset, cylinder->to_z);
    point->position = cylinder->centre + to_world(axes, (Vec3){p[X], p[Y], z});
    point->shading = point->plane = normalize(cylinder->to_x * p[X] + cylinder->to_y * p[Y]);
    point->plane[3] = rounding_error((abs3(axes->s) + abs3(axes->t)) / cylinder->radius,
                                     abs3(cylinder->centre) + cylinder->reach);
    if (!mapped)
        return;
    point->uv = (Vec3){turn_of(p[X], p[Y]), (z + 1) / 2};
    point->dp_du = to_world(axes, (Vec3){-p[Y], p[X], 0}) * (2 * PI);
    point->dp_dv = 2 * axes->n;
}

INLINE void fetch_quadric(const Quadric *quadric, Vec3 near, bool mapped, Fetched *point) {
    const Vec3 offset = near - quadric->centre;
    if (quadric->kind == SHAPE_CYLINDER) {
        fetch_cylinder(quadric, offset, mapped, point);
        return;
    }
    if (quadric->kind == SHAPE_SPHERE) {
        point->plane = normalize(offset);
        point->position = quadric->centre + point->plane * quadric->radius;
        if (mapped)
            map_sphere(quadric, point);
    } else {
        const float x = dot(offset, quadric->to_x), y = dot(offset, quadric->to_y);
        point->plane = quadric->axes.n;
        point->position = quadric->centre + to_world(&quadric->axes, (Vec3){x, y, 0});
        if (mapped)
            map_disk(quadric, x, y, point);
    }
    point->plane[3] = rounding_error(point->plane, abs3(quadric->centre) + quadric->reach);
    point->shading = point->plane * WHITE;
}

/* A file's own are glTF's, whose bitangent points to lower v. False where they vanish. */
INLINE bool own_tangents(const Mesh *mesh, const uint32_t *corner, Vec2 weights, Fetched *point) {
    const Vec3 tangent = interpolate(mesh->tangents, corner, weights);
    point->dp_du = tangent;
    point->dp_dv = cross(point->shading, tangent) * -copysignf(1, tangent[3]);
    return dot(point->dp_dv, point->dp_dv) > 1e-12f;
}

/* A mesh with no texture coordinates takes each triangle's weights for them, as in Mitsuba. */
INLINE void map_triangle(const Mesh *mesh, const uint32_t *corner, Vec2 weights, bool tangents,
                         Fetched *point) {
    Vec2 first = {1, 0}, second = {0, 1};
    point->uv = (Vec3){weights.x, weights.y};
    if (mesh->uvs) {
        const Vec2 a = mesh->uvs[corner[0]], b = mesh->uvs[corner[1]], c = mesh->uvs[corner[2]];
        first = (Vec2){b.x - a.x, b.y - a.y};
        second = (Vec2){c.x - a.x, c.y - a.y};
        point->uv = (Vec3){a.x + first.x * weights.x + second.x * weights.y,
                           a.y + first.y * weights.x + second.y * weights.y};
    }
    if (!tangents || (mesh->tangents && own_tangents(mesh, corner, weights, point)))
        return;
    const float determinant = first.x * second.y - first.y * second.x;
    if (fabsf(determinant) > 1e-20f) {
        const Vec3 a = mesh->positions[corner[0]];
        const Vec3 ab = mesh->positions[corner[1]] - a, ac = mesh->positions[corner[2]] - a;
        point->dp_du = (ab * second.y - ac * first.y) / determinant;
        point->dp_dv = (ac * first.x - ab * second.x) / determinant;
    } else {
        const Frame any_frame = frame_around(point->plane);
        point->dp_du = any_frame.s;
        point->dp_dv = any_frame.t;
    }
}

INLINE void fetch_triangle(const Body *body, uint32_t triangle, Vec2 weights, unsigned needs,
                           Fetched *point) {
    const Mesh *mesh = &body->shape->mesh;
    const uint32_t *corner = mesh->corners + 3 * (size_t)triangle;
    point->position = interpolate(mesh->positions, corner, weights);
    point->plane = body->planes[triangle];
    Vec3 shading = point->plane * WHITE;
    if (mesh->normals) {
        const float w0 = 1 - weights.x - weights.y;
        shading = interpolate(mesh->normals, corner, weights);
        shading[3] = dot(body->bulges[triangle],
                         (Vec3){w0 * weights.x, weights.x * weights.y, weights.y * w0});
    }
    point->shading = shading;
    if (needs & BSDF_TEXTURED)
        map_triangle(mesh, corner, weights, needs & BSDF_NEEDS_TANGENTS, point);
}

INLINE Frame abs_frame(const Frame *f) { return (Frame){abs3(f->s), abs3(f->t), abs3(f->n)}; }

/* Takes a point from its group to the world. Its error grows by what is rounded on the way out, and
 * on a ray's way back in. */
static void place(const Placement *placement, unsigned needs, Fetched *point) {
    const Frame *m = &placement->columns, *inverse = &placement->inverse_rows;
    const Frame abs_m = abs_frame(m), abs_inverse = abs_frame(inverse);
    const Vec3 reach = to_world(&abs_m, abs3(point->position)) + abs3(placement->origin);
    const float error =
        point->plane[3] + rounding_error(point->plane, to_local(&abs_inverse, reach));
    const Vec3 normal = to_world(inverse, point->plane);
    const float stretch = 1 / length(normal); /* Of distances from the surface. */
    point->position = to_world(m, point->position) + placement->origin;
    point->shading =
        (to_world(inverse, point->shading) * WHITE + (Vec3){0, 0, 0, point->shading[3]}) * stretch;
    point->plane = normal * stretch;
    point->plane[3] = error * stretch;
    if (needs & BSDF_NEEDS_TANGENTS)
        point->dp_du = to_world(m, point->dp_du), point->dp_dv = to_world(m, point->dp_dv);
}

INLINE Vec3 in_own_space(const World *world, uint32_t instance, Vec3 p) {
    if (!instance)
        return p;
    const Placement *placement = &world->placements[instance - 1];
    return to_local(&placement->inverse_rows, p - placement->origin);
}

INLINE Float4 in_lanes(const Vec3 *field_of_first) {
    return gather4((const float *)field_of_first, lane_numbers() * (uint32_t)(sizeof(Fetched) / 4));
}

void surface_at(const World *world, const Hits *hits, const Vector *near, unsigned needs,
                Surface *surface) {
    Fetched points[LANES];
    uint32_t flipped = 0;
    for (uint32_t k = 0; k < LANES; k++) {
        const Body *body = &world->bodies[hits->shape[k]];
        flipped |= (uint32_t)body->shape->flip_normals << k;
        surface->texture.meshes[k] = body->planes ? &body->shape->mesh : NULL;
        if (body->planes)
            fetch_triangle(body, hits->triangle[k], (Vec2){hits->weights.x[k], hits->weights.y[k]},
                           needs, &points[k]);
        else
            fetch_quadric(&body->quadric, in_own_space(world, hits->instance[k], v_lane(near, k)),
                          needs & BSDF_TEXTURED, &points[k]);
    }
    FOR_LANES (k, hits->instance != 0)
        place(&world->placements[hits->instance[k] - 1], needs, &points[k]);

    const Float4 plane = in_lanes(&points->plane), shading = in_lanes(&points->shading);
    const Vector smooth = v_of(shading);
    const Float length2 = v_dot(smooth, smooth);
    const Float side = where(mask_of_bits(flipped), splat(-1), splat(1));
    surface->position = v_of(in_lanes(&points->position));
    surface->geometric = v_scale(v_of(plane), side);
    surface->shading =
        v_where(length2 > 1e-12f, v_scale(smooth, side / lanes_sqrt(length2)), surface->geometric);
    surface->error = plane.w, surface->bulge = shading.w, surface->lift = ZERO;
    if (needs & BSDF_TEXTURED) {
        const Float4 uv = in_lanes(&points->uv);
        surface->texture.uv = (Point2){uv.x, uv.y};
        surface->texture.weights = hits->weights, surface->texture.triangle = hits->triangle;
    }
    if (needs & BSDF_NEEDS_TANGENTS) {
        surface->dp_du = v_of(in_lanes(&points->dp_du));
        surface->dp_dv = v_of(in_lanes(&points->dp_dv));
    }
}

void texture_point_at(const World *world, const Hits *hits, TexturePoint *point) {
    Fetched points[LANES];
    for (uint32_t k = 0; k < LANES; k++) {
        const Mesh *mesh = point->meshes[k] = &world->bodies[hits->shape[k]].shape->mesh;
        map_triangle(mesh, mesh->corners + 3 * (size_t)hits->triangle[k],
                     (Vec2){hits->weights.x[k], hits->weights.y[k]}, false, &points[k]);
    }
    const Float4 uv = in_lanes(&points->uv);
    point->uv = (Point2){uv.x, uv.y}, point->weights = hits->weights,
    point->triangle = hits->triangle;
}
