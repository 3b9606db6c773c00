/* Bounced light as photographs can measure it: from blocks of the projector to cells of the camera.
 * It becomes a term U G V' of T, where U and V spread cells and blocks over their pixels. */
#pragma once

#include "acquire/calibrate/grid.h"
#include "acquire/session/session.h"
#include "transport/projector/matrix.h"
#include "transport/projector/projector.h"
#include "transport/projector/triplets.h"

/* The edges of the direct light's dual picture, as blur() takes them. For free(). */
Vec2 *find_edges(Context *ctx, const Image *direct);

/* The guide, as far as the totals bear it out, times a picture that is smooth except at the edges,
 * with about these totals. It is positive. For free(). */
Rgb *guided_picture(Context *ctx, const Rgb *full_guide, const Vec2 *edges, const Grid *grid,
                    const Rgb *totals);

/* What a term of T gives for a picture of the projector's size, or of the camera's if `transpose`.
 * NULL is white. */
bool multiply_direct(Context *ctx, const Session *session, const Term *direct, bool transpose,
                     const Image *picture, Image *product);

/* A surface that bounces much light to the camera bounces much to the projector too. So this is the
 * camera's bounced light, moved by the direct light to where the projector sees each surface, and
 * filled in between. `lit` is the camera's direct light. It is positive, and its fourth lane is 0
 * where it was filled in. For free(). */
Rgb *find_guide(Context *ctx, const Session *session, const Term *direct, const Image *lit);

/* Declare it SCOPED(bounce_free). */
typedef struct {
    Grid blocks, cells;
    Rgb *light; /* [block][cell], signed. Both are squares of pixels. */
} Bounce;

Grid camera_cells(Size camera);

bool bounce_new(Context *ctx, Grid blocks, Size camera, Bounce *bounce);
void bounce_free(Bounce *bounce);

static inline Rgb *bounce_row(const Bounce *bounce, size_t block) {
    return bounce->light + block * grid_count(&bounce->cells);
}

/* How to upsample the bounced light, guided by the direct light. Declare it
 * SCOPED(upsampling_free). */
typedef struct {
    Rgb *guide;
    Vec2 *edges;   /* In the projector, as blur() takes them. */
    Matrix spread; /* U: from cells to camera pixels. */
} Upsampling;

bool upsampling_new(Context *ctx, const Session *session, const Term *direct,
                    Upsampling *upsampling);
void upsampling_free(Upsampling *upsampling);

/* Adds the light of `coarse` to `fine`, whose blocks have half the step. */
bool bounce_push_down(Context *ctx, const Bounce *coarse, const Upsampling *upsampling,
                      Bounce *fine);

bool bounce_term(Context *ctx, const Bounce *bounce, const Upsampling *upsampling, Term *term);

/* The blocks and the flood share one black frame, whose noise the blocks add up many times over.
 * They must sum to the flood, which shows that error and takes it out. */
bool bounce_match_flood(Context *ctx, const Session *session, Bounce *bounce);

/* Makes T's two terms from the direct light, whose rows are projector pixels, and from all the
 * light of the blocks. It empties the lists. */
bool direct_and_bounce(Context *ctx, const Session *session, Triplets *lists, size_t list_count,
                       Bounce *bounce, ProjectorTransport *T);

/* Adds a term to T, whose first is the direct light, from the first `frames` slides. `gamma` is the
 * projector's. The `skipped` camera pixels have none. */
bool bounce_from_few_slides(Context *ctx, Session *session, size_t frames, float gamma,
                            const uint8_t *skipped, ProjectorTransport *T);

/* A row for each pixel, and a column for each square. Columns sum to 1 and overlap their
 * neighbours, and the matrix takes `totals` to nearly `detail`, which must be positive. */
bool spread_matrix(Context *ctx, const Grid *grid, const Rgb *totals, const Rgb *detail,
                   Matrix *matrix);
