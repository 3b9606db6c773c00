/* The worker, as its node sees it. Whatever becomes of that process, these calls return. */
#pragma once

#include "app/ofx/ofx.h"
#include "app/ofx/protocol.h"

#include <sys/types.h>

/* Start it zeroed. */
typedef struct {
    pid_t process; /* 0 if none is running. */
    int socket, memory;
    Exchange *shared;
    size_t bytes;
    bool owes_reply; /* To a request that was abandoned. */
} Child;

typedef enum { CHILD_DONE, CHILD_FAILED, CHILD_ABORTED } ChildOutcome;

/* Makes sure that a worker is running and idle, with this much shared memory. If `render` is set,
 * the host may abort that effect meanwhile. A failure's cause goes to the reply. */
ChildOutcome child_prepare(Child *child, size_t bytes, OfxEffect *render, NodeReply *reply);

/* Hands it the request, and waits. */
ChildOutcome child_ask(Child *child, const NodeRequest *request, OfxEffect *render,
                       NodeReply *reply);

void child_stop(Child *child);
