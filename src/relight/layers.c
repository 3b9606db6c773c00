/* A picture, and the layers that go with it in an EXR. */
#include "relight/passes.h"

void layers_free(Layers *layers) {
    image_free(layers->picture);
    for (size_t i = 0; i < layers->list.count; i++) {
        free((void *)layers->list.items[i].name);
        image_free((Image *)layers->list.items[i].image);
    }
    free(layers->list.items);
}

Image *layers_add(Context *ctx, Layers *layers, const char *name, const char *channels,
                  Image *image) {
    char *copy = image ? copy_text(ctx, name) : NULL;
    if (copy && LIST_PUSH(ctx, &layers->list, (lumat_layer){copy, image, channels}))
        return image;
    free(copy);
    image_free(image);
    return NULL;
}

typedef struct {
    const lumat_layer *parts;
    size_t count;
    const Image *subject;
    size_t brightest;
} Sharing;

static Rgb *pixels_of(const Image *image) { return (Rgb *)image->pixels; }

/* From a sample of the pixels. */
static size_t brightest_of(const lumat_layer *parts, size_t count) {
    const size_t pixels = pixel_count(parts->image->size), step = pixels / 10000 | 1;
    size_t best = 0;
    double most = 0;
    for (size_t k = 0; k < count; k++) {
        double sum = 0;
        for (size_t i = 0; i < pixels; i += step)
            sum += sum3(pixels_of(parts[k].image)[i]);
        if (sum > most)
            best = k, most = sum;
    }
    return best;
}

/* Light that no estimate has goes to the brightest part. */
static bool share_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Sharing *sharing = job;
    const size_t width = sharing->subject->size.width;
    for (size_t i = y * width; i < (y + 1) * width; i++) {
        Rgb sum = BLACK;
        for (size_t k = 0; k < sharing->count; k++)
            sum += positive_part(pixels_of(sharing->parts[k].image)[i]);
        const Rgb whole = pixels_of(sharing->subject)[i], unclaimed = WHITE - safe_divide(sum, sum);
        for (size_t k = 0; k < sharing->count && !(is_black(whole) && is_black(sum)); k++) {
            Rgb *part = &pixels_of(sharing->parts[k].image)[i];
            *part = whole * (safe_divide(positive_part(*part), sum) +
                             (k == sharing->brightest ? unclaimed : BLACK));
        }
    }
    return true;
}

bool share_out(Context *ctx, const lumat_layer *parts, size_t count, const Image *subject) {
    return count == 0 ||
           parallel_for(ctx, NO_PROGRESS, subject->size.height, share_row,
                        &(Sharing){parts, count, subject, brightest_of(parts, count)});
}
