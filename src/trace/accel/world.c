#include "trace/accel/world.h"

#include "scene/subject.h"

/* The normal of a sliver is the difference of nearly equal products. Its rounding tilts the plane
 * that a ray is tested against, and so moves the far end. */
static float sliver_error(Vec3 ab, Vec3 ac) {
    const Vec3 a = abs3(ab), b = abs3(ac), reach = max3(a, b);
    const Vec3 products = {a[Y] * b[Z] + a[Z] * b[Y], a[Z] * b[X] + a[X] * b[Z],
                           a[X] * b[Y] + a[Y] * b[X]};
    const float area = largest(abs3(cross(ab, ac)));
    return area > 0 ? min_f(0x1p-24f * dot(products / area, reach), 1e-3f * largest(reach)) : 0;
}

static Vec3 triangle_plane(const Mesh *mesh, size_t triangle) {
    const uint32_t *corner = mesh->corners + 3 * triangle;
    const Vec3 *p = mesh->positions, area = triangle_area_vector(mesh, triangle);
    const float size = largest(abs3(area));
    Vec3 plane = size > 0 ? normalize(area / size) : (Vec3){0, 0, 1};
    plane[3] = rounding_error(
        plane, max3(abs3(p[corner[0]]), max3(abs3(p[corner[1]]), abs3(p[corner[2]]))));
    plane[3] += sliver_error(p[corner[1]] - p[corner[0]], p[corner[2]] - p[corner[0]]);
    return plane;
}

/* Vertex normals that only repeat the triangles' own are dropped. */
static bool find_planes(Context *ctx, Mesh *mesh, Body *body) {
    body->planes = allocate(ctx, mesh->triangle_count, sizeof(Vec3));
    bool flat = mesh->normals != NULL;
    for (size_t t = 0; body->planes && t < mesh->triangle_count; t++) {
        body->planes[t] = triangle_plane(mesh, t);
        for (size_t k = 0; flat && k < 3; k++)
            flat = length(mesh->normals[mesh->corners[3 * t + k]] - body->planes[t]) < 1e-5f;
    }
    if (flat)
        release_memory(&mesh->normals);
    return body->planes != NULL;
}

/* With barycentric weights w, a point lies under the tangent planes of its triangle's corners by a
 * mean depth of w0 w1 b[0] + w1 w2 b[1] + w2 w0 b[2] (after Hanika 2021). */
static Vec3 triangle_bulges(const Mesh *mesh, size_t triangle) {
    const uint32_t *corner = mesh->corners + 3 * triangle;
    Vec3 b = BLACK;
    for (int k = 0; k < 3; k++) {
        const uint32_t from = corner[k], to = corner[(k + 1) % 3];
        b[k] = fabsf(dot(mesh->positions[to] - mesh->positions[from],
                         mesh->normals[to] - mesh->normals[from]));
    }
    return b;
}

static bool find_bulges(Context *ctx, const Mesh *mesh, Body *body) {
    body->bulges = allocate(ctx, mesh->triangle_count, sizeof(Vec3));
    for (size_t t = 0; body->bulges && t < mesh->triangle_count; t++)
        body->bulges[t] = triangle_bulges(mesh, t);
    return body->bulges != NULL;
}

static bool make_body(Context *ctx, Shape *shape, Body *body, Geometry *geometry) {
    body->shape = shape;
    geometry->group = shape->group;
    if (shape->kind == SHAPE_MESH) {
        geometry->mesh = &shape->mesh;
        geometry->is_clear = shape->material->flags & BSDF_SEE_THROUGH;
        return find_planes(ctx, &shape->mesh, body) &&
               (!shape->mesh.normals || find_bulges(ctx, &shape->mesh, body));
    }
    body->quadric = quadric_of(shape);
    geometry->quadric = &body->quadric;
    return true;
}

/* Embree takes coordinates up to 1.8e18, in the world and in each instance's own space. */
static const float EMBREE_REACH = 1.4e18f;

static float reach_of(const Placement *placement) {
    const Frame *rows = &placement->inverse_rows;
    const float gain = largest(max3(abs3(rows->s), max3(abs3(rows->t), abs3(rows->n))));
    return EMBREE_REACH / gain - sum3(abs3(placement->origin));
}

static bool make_accel(Context *ctx, Geometry *geometries, World *world) {
    const Scene *scene = world->scene;
    const uint32_t count = (uint32_t)scene->instances.count;
    if (linear_list_take(&world->linear_list, geometries, scene->shapes.count, count > 0))
        return true;
    world->hears_crossings = scene->media.count == 0;
    for (size_t i = 0; i < scene->shapes.count; i++)
        world->hears_crossings &=
            geometries[i].is_clear || !(scene->shapes.items[i].material->flags & BSDF_SEE_THROUGH);
    world->placements = count > 0 ? allocate(ctx, count, sizeof(Placement)) : NULL;
    if (count > 0 && !world->placements)
        return false;
    world->reach = EMBREE_REACH;
    for (size_t i = 0; i < count; i++) {
        world->placements[i] = placement_of(&scene->instances.items[i]);
        world->reach = min_f(world->reach, reach_of(&world->placements[i]));
    }
    return accel_build_instanced(ctx, scene->name, geometries, scene->shapes.count,
                                 (Instances){world->placements, count, scene->groups}, false,
                                 &world->accel);
}

World *world_new(Context *ctx, Scene *scene) {
    SCOPED(world_release) World *world = scene ? allocate(ctx, 1, sizeof(World)) : NULL;
    if (!world) {
        scene_free(scene);
        return NULL;
    }
    const size_t count = scene->shapes.count;
    world->scene = scene;
    world->bodies = allocate(ctx, count, sizeof(Body));
    world->material_of = allocate(ctx, count, sizeof(uint32_t));
    world->queue_flags = allocate(ctx, scene->materials.count, sizeof(unsigned));
    SCOPED_MEMORY Geometry *geometries = allocate(ctx, count, sizeof(Geometry));
    if (!world->bodies || !world->material_of || !world->queue_flags || !geometries ||
        !check_isa_setting(ctx) || !subject_centre(ctx, scene, &world->centre))
        return NULL;
    world->isa = isa_in_use();
    for (size_t i = 0; i < count; i++) {
        Shape *shape = &scene->shapes.items[i];
        world->material_of[i] = shape->material->index;
        world->queue_flags[shape->material->index] |=
            shape->material->flags | (shape->emission ? QUEUE_EMITS : 0) |
            (texture_varies(shape->emission) ? BSDF_TEXTURED : 0);
        world->bsdf_flags |= shape->material->flags;
        if (!make_body(ctx, shape, &world->bodies[i], &geometries[i]))
            return NULL;
    }
    return make_accel(ctx, geometries, world) ? TAKE(world) : NULL;
}

void world_free(World *world) {
    if (!world)
        return;
    accel_free(&world->accel);
    for (size_t i = 0; world->bodies && i < world->scene->shapes.count; i++)
        free(world->bodies[i].planes), free(world->bodies[i].bulges);
    free(world->bodies);
    free(world->placements);
    free(world->material_of);
    free(world->queue_flags);
    scene_free(world->scene);
    free(world);
}

void world_release(World **world) { world_free(TAKE(*world)); }
