/* The checked options that all tracing has. */
#pragma once

#include "trace/accel/world.h"
#include "transport/file/shard.h"

/* With the scene's values in place of zeros. */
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
