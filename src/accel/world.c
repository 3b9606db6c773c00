#include "accel/world.h"

#include "base/journal.h"
#include "base/limits.h"
#include "scene/fingerprint.h"

/* Tables are slow to make, so equal coats share them. */
static const Coat *find_coat(Context *ctx, World *world, const Finish *finish) {
    const float alpha = finish->roughness == ROUGHNESS_NONE ? 0 : finish->alpha_u->colour[0];
    const Facets facets = facets_of(finish->roughness, alpha, alpha);
    for (size_t i = 0; i < world->coats.count; i++) {
        const Coat *known = world->coats.items[i];
        if (known->ior == finish->ior && known->lossless == finish->lossless_coat &&
            known->facets.kind == facets.kind && known->facets.alpha_u == facets.alpha_u)
            return known;
    }
    SCOPED_MEMORY Coat *coat = allocate(ctx, 1, sizeof(Coat));
    if (!coat || !LIST_PUSH(ctx, &world->coats, coat))
        return NULL;
    *coat = (Coat){.facets = facets, .ior = finish->ior, .lossless = finish->lossless_coat};
    coat_tabulate(coat);
    return TAKE(coat);
}

static bool varies(const Texture *texture) { return texture && texture->kind != TEXTURE_CONSTANT; }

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

static bool make_body(Context *ctx, World *world, Shape *shape, Body *body) {
    *body = (Body){.shape = shape, .textured = varies(shape->emission)};
    if (shape->kind != SHAPE_MESH)
        body->quadric = quadric_of(shape);
    else if (!find_planes(ctx, &shape->mesh, body))
        return false;
    for (int side = FRONT; side <= (shape->material.two_sided ? BACK : FRONT); side++) {
        const Finish *f = &shape->material.sides[side];
        body->needs_tangents |= f->relief.kind != RELIEF_NONE || f->alpha_u != f->alpha_v;
        body->textured |= body->needs_tangents || varies(f->diffuse) || varies(f->specular) ||
                          varies(f->transmittance) || varies(f->alpha_u) || varies(f->eta) ||
                          varies(f->k);
        if (f->model != MODEL_PLASTIC)
            continue;
        body->coats[side] = find_coat(ctx, world, f);
        if (!body->coats[side])
            return false;
    }
    return true;
}

static bool build_accel(Context *ctx, World *world) {
    const size_t count = world->scene->shapes.count;
    SCOPED_MEMORY Geometry *geometries = allocate(ctx, count, sizeof(Geometry));
    for (size_t i = 0; geometries && i < count; i++) {
        const Body *body = &world->bodies[i];
        geometries[i] = body->shape->kind == SHAPE_MESH ? (Geometry){.mesh = &body->shape->mesh}
                                                        : (Geometry){.quadric = &body->quadric};
    }
    return geometries &&
           accel_build(ctx, world->scene->name, geometries, count, false, &world->accel);
}

World *world_new(Context *ctx, Scene *scene) {
    SCOPED(world_release) World *world = scene ? allocate(ctx, 1, sizeof(World)) : NULL;
    if (!world) {
        scene_free(scene);
        return NULL;
    }
    world->scene = scene;
    world->bodies = allocate(ctx, scene->shapes.count, sizeof(Body));
    if (!world->bodies)
        return NULL;
    for (size_t i = 0; i < scene->shapes.count; i++)
        if (!make_body(ctx, world, &scene->shapes.items[i], &world->bodies[i]))
            return NULL;
    return build_accel(ctx, world) ? TAKE(world) : NULL;
}

void world_free(World *world) {
    if (!world)
        return;
    accel_free(&world->accel);
    for (size_t i = 0; i < world->coats.count; i++)
        free(world->coats.items[i]);
    free(world->coats.items);
    for (size_t i = 0; world->bodies && i < world->scene->shapes.count; i++)
        free(world->bodies[i].planes);
    free(world->bodies);
    scene_free(world->scene);
    free(world);
}

void world_release(World **world) { world_free(TAKE(*world)); }

void body_point(const World *world, uint32_t shape, uint32_t triangle, Vec2 weights, Vec3 near,
                SurfacePoint *point) {
    const Body *body = &world->bodies[shape];
    if (body->shape->kind == SHAPE_MESH)
        mesh_point(&body->shape->mesh, triangle, body->planes[triangle], weights,
                   body->needs_tangents, point);
    else
        quadric_point(&body->quadric, near, body->textured, point);
    point->shape = shape;
    if (body->shape->flip_normals) {
        point->geometric = -point->geometric;
        point->shading = -point->shading;
    }
}

bool world_sampling(Context *ctx, const World *world, lumat_sampling asked, uint32_t default_spp,
                    Sampling *sampling) {
    if (asked.spp > MAX_SPP)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%u paths per pixel is past the limit of %d", asked.spp,
                    MAX_SPP);
    if (asked.max_depth < -1)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a depth of %d is not positive, or -1 for no limit",
                    asked.max_depth);
    const Scene *scene = world->scene;
    const int32_t depth = asked.max_depth ? asked.max_depth : scene->max_depth;
    *sampling = (Sampling){.spp = asked.spp    ? asked.spp
                                  : scene->spp ? scene->spp
                                               : default_spp,
                           .seed = asked.seed,
                           .max_depth = depth < 0 ? UNLIMITED_DEPTH : depth};
    return true;
}

bool world_shard(Context *ctx, const World *world, lumat_shard asked, Shard *shard) {
    *shard = (Shard){asked.index, asked.count, scene_fingerprint(world->scene)};
    return check_shard(ctx, shard);
}

uint64_t world_job(const Shard *shard, const Sampling *sampling) {
    return JOB_KEY(shard->scene, shard->index, shard->count, sampling->spp, sampling->seed,
                   (uint64_t)sampling->max_depth);
}
