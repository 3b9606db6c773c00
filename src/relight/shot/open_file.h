/* An open .lmt file of either kind. */
#pragma once

#include "lighting/recipe.h"
#include "relight/relighter.h"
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
    _Atomic(Relighter *) idle; /* The one that made its last picture, unless a call has it. */
};

lumat_transport *transport_open(Context *ctx, const char *path);
void transport_free(lumat_transport *transport);

/* A stage's relighter, lent for one call, and that call's lighting. Declare it SCOPED(loan_end). */
typedef struct {
    lumat_transport *owner;
    Relighter *relighter;
    Lighting lighting;
} Loan;

/* If another thread has the relighter, this starts a new one. */
bool loan_start(Context *ctx, const lumat_transport *transport, const Recipe *recipe, Loan *loan);
void loan_end(Loan *loan);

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

/* As check_usable() for a stage, but T itself is left to be verified by whatever reads it. */
bool check_relightable(Context *ctx, const lumat_transport *transport);
