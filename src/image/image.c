#include "image/image.h"

#include "base/os/threads.h"

Image *image_new(Context *ctx, Size size, uint32_t channels) {
    const size_t floats = pixel_count(size) * channels + 1;
    Image *image = check_size(ctx, size)
                       ? allocate(ctx, 1, sizeof(Image) + CACHE_LINE + floats * sizeof(float))
                       : NULL;
    if (image) {
        char *after = (char *)(image + 1);
        *image = (Image){size, channels, (float *)(after + -(uintptr_t)after % CACHE_LINE),
                         .stamp = new_stamp()};
    }
    return image;
}

Image *image_filled(Context *ctx, Size size, Rgb colour) {
    Image *image = image_new(ctx, size, 3);
    for (size_t i = 0; image && i < pixel_count(size); i++)
        store3(image_pixel(image, i), colour);
    return image;
}

void image_free(Image *image) { free(image); }

void image_release(Image **image) { image_free(TAKE(*image)); }

/* The old pixels under new pixel `index` of an axis. Lengths are in 1 / (old * new) of the axis,
 * which makes every overlap a whole number. */
typedef struct {
    uint32_t first, last;
    uint32_t start, old_count, new_count;
} Cover;

static Cover cover_of(uint32_t index, uint32_t old_count, uint32_t new_count) {
    const uint32_t start = index * old_count;
    return (Cover){start / new_count, (start + old_count - 1) / new_count, start, old_count,
                   new_count};
}

static double cover_share(const Cover *cover, uint32_t old_index) {
    const uint32_t old_start = old_index * cover->new_count;
    const size_t end = min_size(cover->start + cover->old_count, old_start + cover->new_count);
    return (double)(end - (old_start > cover->start ? old_start : cover->start)) / cover->old_count;
}

static void resample_pixel(const Image *image, const Cover *columns, const Cover *rows,
                           uint32_t channels, float *mean) {
    double sum[4] = {0};
    for (uint32_t y = rows->first; y <= rows->last; y++)
        for (uint32_t x = columns->first; x <= columns->last; x++) {
            const double share = cover_share(rows, y) * cover_share(columns, x);
            const float *pixel = image_pixel(image, (size_t)y * image->size.width + x);
            for (uint32_t c = 0; c < channels; c++)
                sum[c] += share * pixel[c];
        }
    for (uint32_t c = 0; c < channels; c++)
        mean[c] = (float)sum[c];
}

Image *image_resample(Context *ctx, const Image *image, Size size, bool keep_alpha) {
    const uint32_t channels = keep_alpha && image->channels == 4 ? 4 : 3;
    Image *result = image_tagged(image_new(ctx, size, channels), image->primaries);
    if (result)
        result->is_data = image->is_data;
    if (result && same_size(size, image->size) && channels == image->channels) {
        memcpy(result->pixels, image->pixels, pixel_count(size) * channels * sizeof(float));
        return result;
    }
    for (uint32_t y = 0; result && y < size.height; y++) {
        const Cover rows = cover_of(y, image->size.height, size.height);
        for (uint32_t x = 0; x < size.width; x++) {
            const Cover columns = cover_of(x, image->size.width, size.width);
            resample_pixel(image, &columns, &rows, channels,
                           image_pixel(result, (size_t)y * size.width + x));
        }
    }
    return result;
}

Image *image_as_pattern(Context *ctx, const Image *pattern, Size size) {
    return pattern ? image_resample(ctx, pattern, size, false) : image_filled(ctx, size, WHITE);
}

Image *image_tagged(Image *image, Primaries primaries) {
    if (image)
        image->primaries = primaries;
    return image;
}

Image *image_converted(Image *image, Primaries from, Primaries to) {
    const Frame matrix = colour_matrix(from, to);
    const size_t count = image && !same_primaries(from, to) ? pixel_count(image->size) : 0;
    for (size_t i = 0; i < count; i++)
        store3(image_pixel(image, i), convert_colour(&matrix, image_rgb(image, i)));
    return image_tagged(image, to);
}

Image *image_crop(Context *ctx, const Image *image, lumat_rect rect, uint32_t channels) {
    Image *part = image_new(ctx, (Size){rect.width, rect.height}, channels);
    for (size_t y = 0; part && y < rect.height; y++)
        for (size_t x = 0; x < rect.width; x++)
            memcpy(image_pixel(part, y * rect.width + x),
                   image_pixel(image, (rect.y + y) * image->size.width + rect.x + x),
                   channels * sizeof(float));
    return image_tagged(part, image->primaries);
}

void image_put_over(const Image *subject, const Image *shadow, const Image *behind, Image *result) {
    for (size_t i = 0; i < pixel_count(subject->size); i++) {
        const Rgb shown = (1 - image_alpha(subject, i)) * (shadow ? image_rgb(shadow, i) : WHITE);
        store3(image_pixel(result, i), image_rgb(subject, i) + shown * image_rgb(behind, i));
        if (result->channels == 4)
            image_pixel(result, i)[3] = 1;
    }
}

Image *image_fitted(Context *ctx, const Image *image, Size size, Primaries primaries) {
    return image_converted(image_resample(ctx, image, size, false),
                           stated_or(image->primaries, primaries), primaries);
}
