#include "photo/sphere/grey.h"

void greys_free(Greys *greys) {
    for (size_t i = 0; i < greys->count; i++)
        free(greys->items[i].values);
    free(greys->items);
    *greys = (Greys){0};
}

/* A black one. */
static Grey *append(Context *ctx, Greys *greys, Size size) {
    SCOPED_MEMORY float *values = allocate(ctx, pixel_count(size), sizeof(float));
    return values && LIST_PUSH(ctx, greys, (Grey){size, TAKE(values)})
               ? &greys->items[greys->count - 1]
               : NULL;
}

bool greys_new(Context *ctx, size_t count, Greys *greys) {
    Grey *items = allocate(ctx, count, sizeof(Grey));
    *greys = (Greys){items, items ? count : 0, count};
    return items != NULL;
}

bool grey_of(Context *ctx, const Image *image, Grey *grey) {
    *grey = (Grey){image->size, allocate(ctx, pixel_count(image->size), sizeof(float))};
    if (!grey->values)
        return false;
    double sum = 0;
    for (size_t i = 0; i < pixel_count(image->size); i++)
        sum += grey->values[i] = clamp_f(sum3(image_rgb(image, i)) / 3, 0, 1e15f);
    grey->mean = max_f((float)(sum / (double)pixel_count(image->size)), 1e-15f);
    return true;
}

bool greys_halve(Context *ctx, const Greys *greys, Greys *halved) {
    for (const Grey *from = greys->items; from < greys->items + greys->count; from++) {
        Grey *to = append(ctx, halved, halved_size(from->size));
        if (!to)
            return false;
        to->mean = from->mean;
        bin_raster((Raster){from->values, from->size, from->size.width}, 1, 2,
                   (Raster){to->values, to->size, to->size.width});
    }
    return true;
}

float grey_at(const Grey *grey, Vec2 place) {
    const float left = floorf(clamp_f(place.x, -1, 1e6f) - 0.5f),
                top = floorf(clamp_f(place.y, -1, 1e6f) - 0.5f);
    const float across = place.x - 0.5f - left, down = place.y - 0.5f - top;
    float rows[2];
    for (int k = 0; k < 2; k++) {
        const float first = grey_pixel(grey, (int)left, (int)top + k);
        rows[k] = first + across * (grey_pixel(grey, (int)left + 1, (int)top + k) - first);
    }
    return rows[0] + down * (rows[1] - rows[0]);
}
