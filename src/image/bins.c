/* The means of square bins, of an image that may be coded. */
#include "image/coded.h"

Image *image_binned(Context *ctx, const Image *image, lumat_rect rect, uint32_t bin) {
    const Size size = {rect.width / bin, rect.height / bin};
    const size_t channels = image->channels, width = (size_t)size.width * bin,
                 floats = width * channels;
    SCOPED_IMAGE Image *binned =
        image_tagged(image_new(ctx, size, image->channels), image->primaries);
    SCOPED_MEMORY float *sums = binned ? allocate(ctx, 2 * floats + 1, sizeof(float)) : NULL;
    for (size_t y = 0; sums && y < size.height; y++) {
        memset(sums, 0, floats * sizeof(float));
        for (size_t v = rect.y + y * bin; v < rect.y + (y + 1) * bin; v++) {
            const float *row =
                image_run(image, v * image->size.width + rect.x, width, sums + floats);
#pragma omp simd
            for (size_t k = 0; k < floats; k++)
                sums[k] += row[k];
        }
        for (size_t x = 0; x < size.width; x++) {
            Vec3 sum = BLACK;
            for (size_t u = x * bin; u < (x + 1) * bin; u++)
                sum += load_padded(sums + u * channels);
            sum /= square((float)bin);
            float *pixel = image_pixel(binned, y * size.width + x);
            store3(pixel, sum);
            if (channels == 4)
                pixel[3] = sum[3];
        }
    }
    return sums ? TAKE(binned) : NULL;
}
