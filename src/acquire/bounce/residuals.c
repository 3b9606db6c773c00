#include "acquire/bounce/residuals.h"

enum { MOST_DENSE_BLOCKS = 1024 };

bool residuals_new(Context *ctx, const Session *session, Residuals *r) {
    const Size projector = session->projector;
    r->levels =
        1 + bits_for(projector.width > projector.height ? projector.width : projector.height);
    r->cells = camera_cells(session->camera);
    for (int level = 0; level < r->levels; level++) {
        const Grid *grid = &r->grids[level];
        r->grids[level] = grid_of(projector, 1u << (r->levels - 1 - level));
        const bool is_dense = grid_count(grid) <= MOST_DENSE_BLOCKS && grid->step > 1;
        r->first_row[level + 1] =
            r->first_row[level] + (is_dense || grid->step == 1 ? 0 : grid_count(grid));
        if (is_dense && !bounce_new(ctx, *grid, session->camera, &r->dense[r->dense_levels++]))
            return false;
    }
    r->cell_of = allocate(ctx, pixel_count(session->camera), sizeof(uint32_t));
    r->pending = allocate(ctx, grid_count(&r->cells), sizeof(Rgb));
    r->touched.items = allocate(ctx, grid_count(&r->cells), sizeof(uint32_t));
    if (!r->cell_of || !r->pending || !r->touched.items)
        return false;
    for (size_t j = 0; j < pixel_count(session->camera); j++) {
        r->cell_of[j] = grid_square(&r->cells, j);
        r->dense[0].light[r->cell_of[j]] += image_rgb(session->flood, j);
    }
    return true;
}

void residuals_free(Residuals *r) {
    for (int level = 0; level < r->dense_levels; level++)
        bounce_free(&r->dense[level]);
    triplets_free(&r->sparse);
    free(r->cell_of);
    free(r->pending);
    free(r->touched.items);
}

static bool add(Context *ctx, Residuals *r, int level, uint32_t square, uint32_t cell, Rgb light) {
    if (level < r->dense_levels)
        bounce_row(&r->dense[level], square)[cell] += light;
    else if (level < r->levels - 1)
        return LIST_PUSH(ctx, &r->sparse,
                         (Triplet){r->first_row[level] + square, entry_of(cell, light)});
    return true;
}

bool residuals_move_to_child(Context *ctx, Residuals *r, int level, uint32_t square) {
    const uint32_t parent = grid_parent(&r->grids[level], square);
    while (r->touched.count > 0) {
        const uint32_t cell = r->touched.items[--r->touched.count];
        if (!add(ctx, r, level, square, cell, r->pending[cell]) ||
            !add(ctx, r, level - 1, parent, cell, -r->pending[cell]))
            return false;
        r->pending[cell] = BLACK;
    }
    return true;
}

/* Spreads each sparse block evenly over its pixels. */
static bool even_spread(Context *ctx, const Residuals *r, Matrix *H) {
    const Size size = r->grids[0].pixels;
    const size_t depth = (size_t)(r->levels - 1 - r->dense_levels);
    if (!matrix_new_sparse(ctx, (uint32_t)pixel_count(size), r->first_row[r->levels],
                           depth * pixel_count(size), H))
        return false;
    for (uint32_t i = 0; i < pixel_count(size); i++) {
        Entry row[MOST_LEVELS];
        for (size_t k = 0; k < depth; k++) {
            const size_t level = (size_t)r->dense_levels + k;
            const uint32_t step = r->grids[level].step, left = i % size.width / step * step,
                           top = i / size.width / step * step;
            const size_t area =
                min_size(step, size.width - left) * min_size(step, size.height - top);
            row[k] = entry_of(r->first_row[level] + grid_square(&r->grids[level], i),
                              WHITE / (float)area);
        }
        matrix_set_row(H, i, row, depth);
    }
    return true;
}

bool residuals_finish(Context *ctx, Residuals *r, const Session *session, ProjectorTransport *T) {
    SCOPED(upsampling_free) Upsampling upsampling = {0};
    if (!upsampling_new(ctx, session, &T->terms[0], &upsampling))
        return false;
    for (int level = 1; level < r->dense_levels; level++)
        if (!bounce_push_down(ctx, &r->dense[level - 1], &upsampling, &r->dense[level]))
            return false;
    if (!bounce_term(ctx, &r->dense[r->dense_levels - 1], &upsampling, &T->terms[T->term_count++]))
        return false;
    if (r->sparse.count == 0)
        return true;

    Term *fine = &T->terms[T->term_count++];
    *fine = (Term){.count = 3, .factors = {[1].transposed = true, [2].transposed = true}};
    return matrix_copy(ctx, &upsampling.spread, &fine->factors[0].matrix) &&
           matrix_from_triplets(ctx, &r->sparse, 1, r->first_row[r->levels], grid_count(&r->cells),
                                &fine->factors[1].matrix) &&
           even_spread(ctx, r, &fine->factors[2].matrix);
}
