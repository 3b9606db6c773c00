#include "acquire/bounce/bounce.h"

enum { MOST_CELLS = 4096 };

Grid camera_cells(Size camera) { return grid_of_at_most(camera, MOST_CELLS); }

bool bounce_new(Context *ctx, Grid blocks, Size camera, Bounce *bounce) {
    *bounce = (Bounce){.blocks = blocks, .cells = camera_cells(camera)};
    bounce->light =
        allocate(ctx, (size_t)grid_count(&blocks) * grid_count(&bounce->cells), sizeof(Rgb));
    return bounce->light != NULL;
}

void bounce_free(Bounce *bounce) { release_memory(&bounce->light); }

bool multiply_direct(Context *ctx, const Session *session, const Term *direct, bool transpose,
                     const Image *picture, Image *product) {
    const ProjectorTransport T = {.camera.size = session->camera,
                                  .projector.size = session->projector,
                                  .terms = {*direct},
                                  .term_count = 1};
    return projector_multiply(ctx, &T, transpose, picture ? picture->pixels : NULL,
                              product->pixels);
}

/* Each camera pixel's bounced light is known: its floodlit value, less the direct light. */
static bool spread_cells(Context *ctx, const Session *session, const Image *lit, Matrix *spread) {
    const Grid cells = camera_cells(session->camera);
    SCOPED_MEMORY Rgb *rest = allocate(ctx, pixel_count(session->camera), sizeof(Rgb));
    SCOPED_MEMORY Rgb *totals = allocate(ctx, grid_count(&cells), sizeof(Rgb));
    if (!rest || !totals)
        return false;
    for (size_t j = 0; j < pixel_count(session->camera); j++)
        rest[j] =
            max3(image_rgb(session->flood, j) - image_rgb(lit, j), splat3(1e-4f * session->white));
    grid_totals(&cells, rest, totals);
    return spread_matrix(ctx, &cells, totals, rest, spread);
}

bool upsampling_new(Context *ctx, const Session *session, const Term *direct,
                    Upsampling *upsampling) {
    SCOPED_IMAGE Image *dual = image_new(ctx, session->projector, 3);
    SCOPED_IMAGE Image *lit = image_new(ctx, session->camera, 3);
    if (!dual || !lit || !multiply_direct(ctx, session, direct, true, NULL, dual) ||
        !multiply_direct(ctx, session, direct, false, NULL, lit))
        return false;
    upsampling->edges = find_edges(ctx, dual);
    upsampling->guide = find_guide(ctx, session, direct, lit);
    return upsampling->edges && upsampling->guide &&
           spread_cells(ctx, session, lit, &upsampling->spread);
}

void upsampling_free(Upsampling *upsampling) {
    free(upsampling->guide);
    free(upsampling->edges);
    matrix_free(&upsampling->spread);
}

static Rgb *block_totals(Context *ctx, const Bounce *bounce) {
    Rgb *totals = allocate(ctx, grid_count(&bounce->blocks), sizeof(Rgb));
    for (size_t block = 0; totals && block < grid_count(&bounce->blocks); block++)
        for (size_t cell = 0; cell < grid_count(&bounce->cells); cell++)
            totals[block] += bounce_row(bounce, block)[cell];
    return totals;
}

bool bounce_push_down(Context *ctx, const Bounce *coarse, const Upsampling *upsampling,
                      Bounce *fine) {
    SCOPED_MEMORY Rgb *totals = block_totals(ctx, coarse);
    SCOPED_MEMORY Rgb *picture =
        totals ? guided_picture(ctx, upsampling->guide, upsampling->edges, &coarse->blocks, totals)
               : NULL;
    SCOPED_MEMORY Rgb *shares = allocate(ctx, grid_count(&fine->blocks), sizeof(Rgb));
    if (!picture || !shares)
        return false;
    memset(totals, 0, grid_count(&coarse->blocks) * sizeof(Rgb));
    grid_totals(&fine->blocks, picture, shares);
    for (uint32_t block = 0; block < grid_count(&fine->blocks); block++)
        totals[grid_parent(&fine->blocks, block)] += shares[block];

    for (uint32_t block = 0; block < grid_count(&fine->blocks); block++) {
        const uint32_t parent = grid_parent(&fine->blocks, block);
        const Rgb share = safe_divide(shares[block], totals[parent]);
        for (size_t cell = 0; cell < grid_count(&fine->cells); cell++)
            bounce_row(fine, block)[cell] += share * bounce_row(coarse, parent)[cell];
    }
    return true;
}

bool bounce_term(Context *ctx, const Bounce *bounce, const Upsampling *upsampling, Term *term) {
    *term = (Term){.count = 3, .factors = {[1].transposed = true, [2].transposed = true}};
    SCOPED_MEMORY Rgb *totals = block_totals(ctx, bounce);
    SCOPED_MEMORY Rgb *picture =
        totals ? guided_picture(ctx, upsampling->guide, upsampling->edges, &bounce->blocks, totals)
               : NULL;
    return picture && matrix_copy(ctx, &upsampling->spread, &term->factors[0].matrix) &&
           matrix_from_dense(ctx, bounce->light, grid_count(&bounce->blocks),
                             grid_count(&bounce->cells), &term->factors[1].matrix) &&
           spread_matrix(ctx, &bounce->blocks, totals, picture, &term->factors[2].matrix);
}

bool bounce_match_flood(Context *ctx, const Session *session, Bounce *bounce) {
    const size_t blocks = grid_count(&bounce->blocks), cells = grid_count(&bounce->cells);
    SCOPED_MEMORY Rgb *excess = allocate(ctx, cells, sizeof(Rgb));
    if (!excess)
        return false;
    for (size_t j = 0; j < pixel_count(session->camera); j++)
        excess[grid_square(&bounce->cells, j)] -= image_rgb(session->flood, j);
    for (size_t k = 0; k < blocks * cells; k++)
        excess[k % cells] += bounce->light[k];
    for (size_t k = 0; k < blocks * cells; k++)
        bounce->light[k] -= excess[k % cells] / (float)blocks;
    return true;
}

static void take_out_direct(const Triplets *direct, Bounce *bounce) {
    for (const Triplet *t = direct->items; t < direct->items + direct->count; t++)
        bounce_row(bounce, grid_square(&bounce->blocks,
                                       t->row))[grid_square(&bounce->cells, t->entry.column)] -=
            load3(t->entry.rgb);
}

bool direct_and_bounce(Context *ctx, const Session *session, Triplets *lists, size_t list_count,
                       Bounce *bounce, ProjectorTransport *T) {
    for (size_t k = 0; k < list_count; k++)
        take_out_direct(&lists[k], bounce);
    T->term_count = 2;
    T->terms[0] = (Term){.count = 1, .factors = {{.transposed = true}}};
    Matrix *direct = &T->terms[0].factors[0].matrix;
    SCOPED(upsampling_free) Upsampling upsampling = {0};
    return matrix_from_triplets(ctx, lists, list_count, (uint32_t)pixel_count(session->projector),
                                (uint32_t)pixel_count(session->camera), direct) &&
           upsampling_new(ctx, session, &T->terms[0], &upsampling) &&
           bounce_term(ctx, bounce, &upsampling, &T->terms[1]);
}
