/* A way to find T from photographs. Each has a file. */
#pragma once

#include "acquire/session.h"
#include "transport/projector.h"

typedef struct Method {
    const char *name;

    /* Its slides, after the opening frames. Both are NULL if it chooses them as it goes. */
    size_t (*slide_count)(Size projector);
    void (*draw)(Size projector, size_t index, uint8_t *slide);

    /* Fills T's terms. The session is open. */
    bool (*measure)(Context *ctx, Session *session, ProjectorTransport *T);
} Method;

extern const Method ADAPTIVE_METHOD, BRUTE_METHOD, FIXED_METHOD, GRAY_METHOD, HYBRID_METHOD;

/* NULL names the default. Fails for an unknown name. */
const Method *find_method(Context *ctx, const char *name);

/* Photographs the method's next slide. */
static inline bool shoot_next_slide(Context *ctx, Session *session, const Method *method) {
    method->draw(session->projector, session->taken - OPENING_FRAMES, session->slide);
    return session_shoot(ctx, session);
}

/* Fills `T`, which must be freed even if this fails. */
bool acquire(Context *ctx, Rig *rig, const lumat_acquire_opts *opts, ProjectorTransport *T);
