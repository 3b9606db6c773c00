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

static const lumat_layer *brightest(const lumat_layer *first, const lumat_layer *end) {
    const lumat_layer *best = first;
    double most = 0;
    for (const lumat_layer *layer = first; layer < end; layer++) {
        double sum = 0;
        for (size_t i = 0; i < pixel_count(layer->image->size); i++)
            sum += sum3(image_rgb(layer->image, i));
        if (sum > most)
            best = layer, most = sum;
    }
    return best;
}

/* Light that no estimate has goes to the brightest part. */
void layers_share_out(Layers *layers, size_t first, const Image *subject) {
    const lumat_layer *parts = layers->list.items + first,
                      *end = layers->list.items + layers->list.count;
    const lumat_layer *fallback = brightest(parts, end);
    for (size_t i = 0; i < pixel_count(subject->size); i++)
        for (size_t c = 0; c < 3; c++) {
            float sum = 0;
            for (const lumat_layer *part = parts; part < end; part++)
                sum += max_f(image_pixel(part->image, i)[c], 0);
            for (const lumat_layer *part = parts; part < end; part++) {
                float *value = &image_pixel(part->image, i)[c];
                *value = image_pixel(subject, i)[c] *
                         (sum > 0 ? max_f(*value, 0) / sum : (float)(part == fallback));
            }
        }
}
