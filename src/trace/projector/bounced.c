/* The bounced part of T as a product U G V'.
 *
 * G holds the light between patches. U and V interpolate it to pixels, and scale each pixel so that
 * the product has the right row and column sums. So texture and contact shadows stay sharp in the
 * primal picture and in the dual. */
#include "trace/projector/accumulator.h"

enum { FITTING_ROUNDS = 4 };

/* Pixel i's row of U or V, given the light that each patch gets from the whole other device.
 * Returns its count. */
static size_t fitted_row(const Margin *margin, size_t i, const Rgb *patch_light,
                         Entry row[BLEND_PATCHES]) {
    const Blend *blend = &margin->patches->blends[i];
    float shares[BLEND_PATCHES];
    Rgb interpolated = BLACK;
    size_t count = 0;
    for (; count < BLEND_PATCHES && blend->weights[count] > 0; count++) {
        shares[count] =
            blend->weights[count] / (float)patch_size(margin->patches, blend->patches[count]);
        interpolated += shares[count] * patch_light[blend->patches[count]];
    }
    const Rgb scale = min3(safe_divide(margin->totals[i], interpolated), splat3(1e12f));
    for (size_t k = 0; k < count; k++) {
        row[k] = entry_of(blend->patches[k], scale * shares[k]);
    }
    return is_black(scale) ? 0 : count;
}

/* Fits one side, then replaces `light` by what the other side's patches get from it. */
static bool fit_side(Context *ctx, const Margin *margin, const Matrix *G, bool transpose,
                     Rgb *light, Matrix *factor) {
    const uint32_t patches = margin->patches->count;
    SCOPED_MEMORY Rgb *column_sums = allocate(ctx, patches, sizeof(Rgb));
    if (!column_sums)
        return false;
    for (uint32_t i = 0; i < margin->pixels; i++) {
        Entry row[BLEND_PATCHES];
        const size_t count = fitted_row(margin, i, light, row);
        for (size_t k = 0; k < count; k++)
            column_sums[row[k].column] += load3(row[k].rgb);
        if (factor)
            matrix_set_row(factor, i, row, entries_combine(row, count));
    }
    memset(light, 0, (transpose ? G->columns : G->rows) * sizeof(Rgb));
    return matrix_multiply_add(ctx, G, transpose, 1, column_sums, light);
}

static bool new_side(Context *ctx, const Margin *margin, Matrix *factor) {
    return matrix_new_sparse(ctx, (uint32_t)margin->pixels, margin->patches->count,
                             BLEND_PATCHES * margin->pixels, factor);
}

/* Each side is scaled in turn to match its sums (Sinkhorn 1964). */
bool bounced_term(Context *ctx, const Rgb *between, const Margin *camera, const Margin *projector,
                  Term *term) {
    *term = (Term){.count = 3, .factors = {[1].transposed = true, [2].transposed = true}};
    Matrix *U = &term->factors[0].matrix, *G = &term->factors[1].matrix,
           *V = &term->factors[2].matrix;
    const uint32_t rows = projector->patches->count, columns = camera->patches->count;
    SCOPED_MEMORY Rgb *light = allocate(ctx, (size_t)rows + columns, sizeof(Rgb));
    if (!light || !matrix_from_values(ctx, between, rows, columns, G) ||
        !new_side(ctx, camera, U) || !new_side(ctx, projector, V))
        return false;

    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            light[column] += between[row * columns + column];
    for (int round = 1; round <= FITTING_ROUNDS; round++) {
        const bool last = round == FITTING_ROUNDS;
        if (!fit_side(ctx, camera, G, false, light, last ? U : NULL) ||
            !fit_side(ctx, projector, G, true, light, last ? V : NULL))
            return false;
    }
    return true;
}
