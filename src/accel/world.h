/* A scene that is ready for rays. */
#pragma once

#include "accel/accel.h"
#include "accel/surface.h"
#include "bsdf/coat.h"
#include "transport/shard.h"

/* What tracing adds to a shape. */
typedef struct {
    const Shape *shape;
    Vec3 *planes;         /* For each triangle of a mesh. */
    Quadric quadric;      /* Unless it is a mesh. */
    const Coat *coats[2]; /* For each side that is plastic. */
    bool textured, needs_tangents;
} Body;

typedef struct lumat_scene {
    Scene *scene;
    Body *bodies; /* One for each shape. */
    LIST(Coat *) coats;
    Accel accel;
} World;

/* Takes the scene, even if it fails. NULL passes through. */
World *world_new(Context *ctx, Scene *scene);
void world_free(World *world);
void world_release(World **world);

/* A point on a body. `weights` and `triangle` are for a mesh, and `near` is for a quadric. */
void body_point(const World *world, uint32_t shape, uint32_t triangle, Vec2 weights, Vec3 near,
                SurfacePoint *point);

/* The checked sampling options of a call, with the scene's values in place of zeros. */
typedef struct {
    uint32_t spp, seed;
    int32_t max_depth; /* Never negative. */
} Sampling;

enum { UNLIMITED_DEPTH = INT32_MAX };

bool world_sampling(Context *ctx, const World *world, lumat_sampling asked, uint32_t default_spp,
                    Sampling *sampling);

/* The checked shard of a call, marked with this scene. */
bool world_shard(Context *ctx, const World *world, lumat_shard asked, Shard *shard);

/* The part of a job's key that all tracing has. */
uint64_t world_job(const Shard *shard, const Sampling *sampling);

/* The device in the scene file's coordinates, for storing. */
static inline Pinhole device_as_filed(const World *world, Pinhole device) {
    device.position += vector_of(world->scene->origin);
    return device;
}

static inline int32_t depth_as_filed(const Sampling *sampling) {
    return sampling->max_depth == UNLIMITED_DEPTH ? -1 : sampling->max_depth;
}
