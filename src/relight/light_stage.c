#include "relight/light_stage.h"

#include "base/os/threads.h"
#include "trace/bsdf/material.h"
#include "transport/file/container_layout.h"

typedef struct LazyWorld {
    Lock lock;
    World *world;
} LazyWorld;

bool light_stage_open(Context *ctx, const Container *file, const StageTransport *T,
                      const Dome *dome, LightStage *stage) {
    *stage = (LightStage){file, T, dome};
    if (T->setup.scene.size == 0 && !can_predict(*stage))
        return true;
    char checksum[CHECKSUM_TEXT];
    if (!header_checksum(ctx, file->header, checksum))
        return false;
    stage->identity = strtoull(checksum, NULL, 16);
    if (T->setup.scene.size == 0)
        return true;
    if (!(stage->world = allocate(ctx, 1, sizeof(LazyWorld))))
        return false;
    stage->world->lock = UNLOCKED;
    return true;
}

void light_stage_close(LightStage *stage) {
    if (stage->world) {
        world_free(stage->world->world);
    }
    release_memory(&stage->world);
}

const World *light_stage_world(Context *ctx, const LightStage *stage) {
    LazyWorld *lazy = stage->world;
    lock_take(&lazy->lock);
    if (!lazy->world && container_verify_array(ctx, stage->file, "scene") &&
        stage_verify(ctx, stage->T, PART_SUBSURFACE))
        lazy->world = world_unpack(ctx, stage->file->path, stage->T->setup.scene,
                                   has_pass(&stage->T->setup, PASS_GROUND));
    const World *world = lazy->world;
    lock_release(&lazy->lock);
    return world;
}
