/* A way to find T from photographs. Each has a file, and a row in the table in acquire.c. */
#pragma once

#include "acquire/session.h"
#include "transport/projector.h"

typedef struct Method {
    const char *name;
    bool is_default;
    bool has_threshold; /* It reads the session's. */

    /* Its slides, after the opening frames. Both are NULL if it chooses them as it goes. */
    size_t (*slide_count)(Size projector);
    DrawSlide *draw;

    /* Fills T's terms. The session is open. */
    bool (*measure)(Context *ctx, Session *session, ProjectorTransport *T);
} Method;
