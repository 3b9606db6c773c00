#include "trace/path/sampling.h"

#include "base/jobs/journal.h"
#include "base/limits.h"
#include "scene/archive/archive.h"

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
    *shard = (Shard){asked.index, asked.count, 0};
    return check_shard(ctx, shard) && scene_fingerprint(ctx, world->scene, &shard->scene);
}

uint64_t world_job(const Shard *shard, const Sampling *sampling) {
    return JOB_KEY(shard->scene, shard->index, shard->count, sampling->spp, sampling->seed,
                   (uint64_t)sampling->max_depth);
}
