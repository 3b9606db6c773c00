/* An open .lmt file of either kind. */
#pragma once

#include "relight/light_stage.h"
#include "transport/projector.h"
#include "transport/stage.h"

#include <lumat/transport.h>

struct lumat_transport {
    Container file;
    lumat_kind kind;
    ProjectorTransport projector;
    StageTransport stage;
    Dome *dome; /* A stage's. */
    LightStage light_stage;
};

bool check_kind(Context *ctx, const lumat_transport *transport, lumat_kind needed);
bool check_weights(Context *ctx, const lumat_transport *transport, const float *weights,
                   uint32_t lights);
