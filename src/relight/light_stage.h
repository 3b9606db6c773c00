/* What relighting needs of an open stage. Threads may share one. */
#pragma once

#include "accel/world.h"
#include "dome/dome.h"

typedef struct {
    const Container *file;
    const StageTransport *T;
    const Dome *dome;
    struct LazyWorld *world; /* NULL if the file does not hold its scene. */
    uint64_t identity;       /* With a scene: a hash of the file. */
} LightStage;

/* It borrows all three. */
bool light_stage_open(Context *ctx, const Container *file, const StageTransport *T,
                      const Dome *dome, LightStage *stage);
void light_stage_close(LightStage *stage);

/* Its scene, which the first call checks and unpacks. */
const World *light_stage_world(Context *ctx, const LightStage *stage);
