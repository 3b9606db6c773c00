#include "transport/projector/projector.h"

void projector_transport_free(ProjectorTransport *T) {
    for (size_t t = 0; t < MAX_TERMS; t++)
        for (size_t f = 0; f < MAX_FACTORS; f++)
            matrix_free(&T->terms[t].factors[f].matrix);
    image_release(&T->ambient);
}

bool projector_multiply(Context *ctx, const ProjectorTransport *T, bool transpose, const float *x,
                        float *y) {
    return multiply_all(ctx, &(Products){T, transpose, x, 3, 1, y, 1});
}

static Image *photograph(Context *ctx, const ProjectorTransport *T, bool transpose,
                         const Image *pattern, float gain) {
    const Size from = transpose ? T->camera.size : T->projector.size;
    const bool fits = !pattern || same_size(pattern->size, from);
    SCOPED_IMAGE Image *resampled = fits ? NULL : image_as_pattern(ctx, pattern, from);
    SCOPED_IMAGE Image *picture = image_new(ctx, transpose ? T->projector.size : T->camera.size, 3);
    const Image *slide = fits ? pattern : resampled;
    return (fits || resampled) && picture &&
                   multiply_all(ctx,
                                &(Products){T, transpose, slide ? slide->pixels : NULL,
                                            slide ? slide->channels : 0, gain, picture->pixels, 1})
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
