/* What every public function does on the way in and out. */
#pragma once

#include "base/context.h"

/* Copies the caller's options over a zeroed struct of this release. An older caller's struct is
 * shorter. A newer caller's is longer, and is refused if it sets what this release lacks. */
bool read_options(Context *ctx, const void *given, void *known, size_t known_size);
#define READ_OPTIONS(ctx, given, known) read_options(ctx, given, known, sizeof *(known))

/* Fills as much of the caller's struct as both releases have, apart from its size. */
void write_result(void *wanted, const void *known, size_t known_size);

/* To each of the caller's variables that is set. */
static inline void write_shares(double unseen, double outside, double *to_unseen,
                                double *to_outside) {
    if (to_unseen)
        *to_unseen = unseen;
    if (to_outside)
        *to_outside = outside;
}

bool check_turn(Context *ctx, float degrees);

static inline lumat_status status_of(const Context *ctx, bool ok) {
    return ok ? LUMAT_OK : ctx->status;
}

/* Hands a new object to the caller, or else the failure that left it NULL. */
#define DELIVER(ctx, output, object)                                                               \
    ({                                                                                             \
        __typeof__(*(output)) made = (object);                                                     \
        if (made)                                                                                  \
            *(output) = made;                                                                      \
        status_of(ctx, made != NULL);                                                              \
    })
