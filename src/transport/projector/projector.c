#include "transport/projector/projector.h"

void projector_transport_free(ProjectorTransport *T) {
    for (size_t t = 0; t < MAX_TERMS; t++)
        for (size_t f = 0; f < MAX_FACTORS; f++)
            matrix_free(&T->terms[t].factors[f].matrix);
    image_release(&T->ambient);
}

/* y += A B C x, from the right, or y += C' B' A' x. */
static bool add_term(Context *ctx, const Term *term, bool transpose, const Rgb *x, Rgb *y) {
    SCOPED_MEMORY Rgb *so_far = NULL;
    for (size_t step = 0; step < term->count; step++) {
        const Factor *factor = &term->factors[transpose ? step : term->count - 1 - step];
        const bool flipped = factor->transposed != transpose;
        const Rgb *input = step ? so_far : x;
        if (step + 1 == term->count)
            return matrix_multiply_add(ctx, &factor->matrix, flipped, input, y);

        SCOPED_MEMORY Rgb *next =
            allocate(ctx, flipped ? factor->matrix.columns : factor->matrix.rows, sizeof(Rgb));
        if (!next || !matrix_multiply_add(ctx, &factor->matrix, flipped, input, next))
            return false;
        free(so_far);
        so_far = TAKE(next);
    }
    return true;
}

/* y = gain T x, or its transpose's. `x` has `stride` floats a pixel, and NULL is white. */
static bool multiply(Context *ctx, const ProjectorTransport *T, bool transpose, const float *x,
                     size_t stride, float gain, float *y) {
    const size_t from = pixel_count(transpose ? T->camera.size : T->projector.size);
    const size_t to = pixel_count(transpose ? T->projector.size : T->camera.size);
    SCOPED_MEMORY Rgb *input = allocate(ctx, from + to, sizeof(Rgb));
    if (!input)
        return false;
    Rgb *sums = input + from;
    for (size_t i = 0; i < from; i++)
        input[i] = x ? gain * load3(x + i * stride) : splat3(gain);
    for (size_t t = 0; t < T->term_count; t++)
        if (!add_term(ctx, &T->terms[t], transpose, input, sums))
            return false;
    for (size_t j = 0; j < to; j++)
        store3(y + 3 * j, sums[j]);
    return true;
}

bool projector_multiply(Context *ctx, const ProjectorTransport *T, bool transpose, const float *x,
                        float *y) {
    return multiply(ctx, T, transpose, x, x ? 3 : 0, 1, y);
}

static Image *photograph(Context *ctx, const ProjectorTransport *T, bool transpose,
                         const Image *pattern, float gain) {
    const Size from = transpose ? T->camera.size : T->projector.size;
    const bool fits = !pattern || same_size(pattern->size, from);
    SCOPED_IMAGE Image *resampled = fits ? NULL : image_as_pattern(ctx, pattern, from);
    SCOPED_IMAGE Image *picture = image_new(ctx, transpose ? T->projector.size : T->camera.size, 3);
    const Image *slide = fits ? pattern : resampled;
    return (fits || resampled) && picture &&
                   multiply(ctx, T, transpose, slide ? slide->pixels : NULL,
                            slide ? slide->channels : 0, gain, picture->pixels)
               ? TAKE(picture)
               : NULL;
}

Image *primal_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern) {
    Image *picture = photograph(ctx, T, false, pattern, 1);
    for (size_t j = 0; picture && T->ambient && j < pixel_count(picture->size); j++)
        image_add(picture, j, image_rgb(T->ambient, j));
    return picture;
}

Image *dual_photograph(Context *ctx, const ProjectorTransport *T, const Image *pattern) {
    const float area_ratio =
        T->camera.pitch > 0 && T->projector.pitch > 0
            ? square(T->camera.pitch / T->projector.pitch)
            : (float)pixel_count(T->projector.size) / (float)pixel_count(T->camera.size);
    return photograph(ctx, T, true, pattern, area_ratio);
}
