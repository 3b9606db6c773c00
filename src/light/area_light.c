#include "light/area_light.h"

#include "light/distribution.h"

static void find_panel(const World *world, AreaLight *light) {
    const Shape *shape = world->bodies[light->shape].shape;
    const Mesh *mesh = &shape->mesh;
    if (mesh->triangle_count != 2 || mesh->normals || shape->emission->kind != TEXTURE_CONSTANT ||
        dot(triangle_area_vector(mesh, 0), triangle_area_vector(mesh, 1)) <= 0)
        return;
    /* One corner of the first triangle, mirrored through the far edge, must give the second. */
    const Vec3 *p = mesh->positions;
    const uint32_t *corners = mesh->corners;
    for (int k = 0; k < 3; k++) {
        const Vec3 a = p[corners[k]], b = p[corners[(k + 1) % 3]], c = p[corners[(k + 2) % 3]];
        const Vec3 expected[] = {b, c, b + c - a};
        int matches = 0;
        for (int pair = 0; pair < 9; pair++)
            matches +=
                length(p[corners[3 + pair / 3]] - expected[pair % 3]) < 1e-5f * length(b - c);
        if (matches == 3) {
            body_point(world, light->shape, 0, (Vec2){0, 0}, a, &light->corner);
            light->corner.position = a;
            light->corner.error *= 2;
            light->sides[0] = b - a, light->sides[1] = c - a;
            light->is_panel = true;
        }
    }
}

bool area_light_new(Context *ctx, const World *world, uint32_t shape, AreaLight *light) {
    const Body *body = &world->bodies[shape];
    *light = (AreaLight){.shape = shape, .area = body->quadric.area};
    if (body->shape->kind != SHAPE_MESH)
        return true;
    const Mesh *mesh = &body->shape->mesh;
    light->triangle_shares = allocate(ctx, mesh->triangle_count, sizeof(float));
    if (!light->triangle_shares)
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        light->triangle_shares[t] = length(triangle_area_vector(mesh, t)) / 2;
    light->area = (float)accumulate_shares(light->triangle_shares, mesh->triangle_count);
    find_panel(world, light);
    return true;
}

/* 1 - cos of the cone that a sphere fills from outside. 0 for other shapes, and from inside. */
static float cone_depth(const Body *body, Vec3 lit) {
    if (body->shape->kind != SHAPE_SPHERE)
        return 0;
    const Vec3 to_centre = body->quadric.centre - lit;
    const float sine2 = square(body->quadric.radius) / dot(to_centre, to_centre);
    return sine2 < 0.999f ? sine2 / (1 + sqrtf(1 - sine2)) : 0;
}

/* Where a uniform direction in that cone meets the sphere. */
static Vec3 point_in_cone(const Quadric *sphere, Vec3 lit, float depth, Vec2 u) {
    const Vec3 to_centre = sphere->centre - lit;
    const float distance = length(to_centre);
    const Frame frame = frame_around(to_centre / distance);
    const Vec3 w = cone_direction(depth, u);
    const float half_chord =
        safe_sqrt(square(sphere->radius) - square(distance) * (w[X] * w[X] + w[Y] * w[Y]));
    return lit + to_world(&frame, w) * (distance * w[Z] - half_chord);
}

void area_light_sample(const World *world, const AreaLight *light, Vec3 lit, Vec2 u,
                       SurfacePoint *point) {
    if (light->is_panel) {
        *point = light->corner;
        point->position += light->sides[0] * u.x + light->sides[1] * u.y;
        return;
    }
    const Body *body = &world->bodies[light->shape];
    const Quadric *quadric = &body->quadric;
    const float depth = cone_depth(body, lit);
    size_t triangle = 0;
    Vec3 near = quadric->centre;
    if (body->shape->kind == SHAPE_MESH)
        triangle = pick_among(light->triangle_shares, 0, body->shape->mesh.triangle_count, &u.x);
    else if (body->shape->kind == SHAPE_DISK)
        near += to_world(&quadric->axes, spherical(sqrtf(u.x), 0, u.y));
    else
        near = depth > 0 ? point_in_cone(quadric, lit, depth, u)
                         : near + quadric->radius * cone_direction(2, u);
    body_point(world, light->shape, (uint32_t)triangle, triangle_point(u), near, point);
}

float area_light_pdf(const World *world, const AreaLight *light, Vec3 lit,
                     const SurfacePoint *point) {
    const float depth = cone_depth(&world->bodies[light->shape], lit);
    if (depth > 0)
        return 1 / (2 * PI * depth);
    const Vec3 offset = point->position - lit;
    const float distance2 = dot(offset, offset);
    return distance2 / light->area * sqrtf(distance2) / fabsf(dot(offset, point->geometric));
}
