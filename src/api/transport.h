/* An open .lmt file of either kind. */
#pragma once

#include "relight/light_stage.h"
#include "transport/projector/projector.h"
#include "transport/stage/stage.h"

#include <lumat/transport.h>

struct lumat_transport {
    Container file;
    lumat_kind kind;
    ProjectorTransport projector;
    StageTransport stage;
    Dome *dome; /* A stage's. */
    LightStage light_stage;
};

static inline Primaries primaries_of(const lumat_transport *transport) {
    return transport->kind == LUMAT_KIND_STAGE ? transport->stage.setup.provenance.primaries
                                               : transport->projector.provenance.primaries;
}

/* Tags a picture that has just been made of T. It frees it if the file has changed meanwhile. */
Image *picture_of(Context *ctx, const lumat_transport *transport, Image *picture);

bool check_kind(Context *ctx, const lumat_transport *transport, lumat_kind needed);

/* Call it before reading T. It also fails if the file has changed, or T is damaged. */
bool check_usable(Context *ctx, const lumat_transport *transport, lumat_kind needed);
bool check_weights(Context *ctx, const lumat_transport *transport, const float *weights,
                   uint32_t lights);
