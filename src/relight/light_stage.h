/* What relighting needs of an open stage. Threads may share one. */
#pragma once

#include "photo/fit/photographs.h"
#include "trace/accel/world.h"

typedef struct {
    const Container *file;
    const StageTransport *T;
    const Dome *dome;
    struct LazyWorld *world; /* NULL if the file does not hold its scene. */
    uint64_t identity;       /* A hash of the file, if it has a scene or can_predict(). */
} LightStage;

/* It borrows all three. */
bool light_stage_open(Context *ctx, const Container *file, const StageTransport *T,
                      const Dome *dome, LightStage *stage);
void light_stage_close(LightStage *stage);

/* Too few photographs to fit a pixel's five unknowns can only be blended. */
static inline bool can_predict(LightStage stage) {
    const StageSetup *setup = &stage.T->setup;
    return is_imported(setup) && setup->scene.size == 0 && setup->passes == 0 && setup->lights >= 7;
}

static inline Primaries stage_primaries(LightStage stage) {
    return stage.T->setup.provenance.primaries;
}

/* A clear one, of the camera's size. */
static inline Image *stage_picture(Context *ctx, LightStage stage, uint32_t channels) {
    return image_tagged(image_new(ctx, stage.T->setup.camera.size, channels),
                        stage_primaries(stage));
}

/* Its scene, which the first call checks and unpacks. */
const World *light_stage_world(Context *ctx, const LightStage *stage);
