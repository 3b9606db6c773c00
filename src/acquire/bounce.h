/* Bounced light as photographs can measure it: from blocks of the projector to cells of the camera.
 * It becomes a term U G V' of T, where U and V spread cells and blocks over their pixels. */
#pragma once

#include "acquire/guide.h"
#include "acquire/session.h"
#include "transport/projector.h"

/* Declare it SCOPED(bounce_free). */
typedef struct {
    Grid blocks, cells;
    Rgb *light; /* [block][cell], signed. */
} Bounce;

Grid camera_cells(Size camera);

bool bounce_new(Context *ctx, Grid blocks, Size camera, Bounce *bounce);
void bounce_free(Bounce *bounce);

static inline Rgb *bounce_row(const Bounce *bounce, size_t block) {
    return bounce->light + block * grid_count(&bounce->cells);
}

/* What the direct light says of the rest. Declare it SCOPED(remainder_free). */
typedef struct {
    Vec2 *edges;   /* In the projector. */
    Matrix spread; /* U: from cells to camera pixels. */
} Remainder;

/* `direct` has a row for each projector pixel. */
bool remainder_new(Context *ctx, const Session *session, const Matrix *direct,
                   Remainder *remainder);
void remainder_free(Remainder *remainder);

/* Adds the light of `coarse` to `fine`, whose blocks have half the step. */
bool bounce_push_down(Context *ctx, const Bounce *coarse, const Vec2 *edges, Bounce *fine);

bool bounce_term(Context *ctx, const Bounce *bounce, const Remainder *remainder, Term *term);
