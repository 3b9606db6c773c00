#include "relight/match/bins.h"

bool bins_new(Context *ctx, const StageTransport *T, Bins *bins) {
    const Size size = T->setup.camera.size;
    *bins = (Bins){size, allocate(ctx, pixel_count(size), 1)};
    const Half whole = float_to_half(0.99f), *ground = T->arrays[ARRAY_GROUND];
    for (size_t k = 0; bins->marks && k < T->stored_count; k++) {
        const Window window = tile_window(size, T->tile_ids[k]);
        for (size_t y = 0; y < window.height; y++)
            for (size_t x = 0, i = k * TILE_PIXELS + y * TILE_SIDE; x < window.width; x++, i++)
                bins->marks[(window.y + y) * size.width + window.x + x] =
                    T->alpha[i] >= whole && !(ground && ground[i]) ? MARK_SUBJECT : MARK_UNUSED;
    }
    return bins->marks != NULL;
}

void bins_free(Bins *bins) {
    free(bins->marks);
    free(bins->list.items);
}

static uint32_t count_in(const Bins *bins, Window window, uint8_t mark) {
    uint32_t count = 0;
    for (size_t y = window.y; y < window.y + window.height; y++)
        for (size_t x = window.x; x < window.x + window.width; x++)
            count += bins->marks[y * bins->size.width + x] == mark;
    return count;
}

size_t count_marks(const Bins *bins, Mark mark) {
    return count_in(bins, (Window){0, 0, bins->size.width, bins->size.height}, mark);
}

static void clear_where_unused(uint8_t *restrict marks, const uint8_t *restrict other,
                               size_t count) {
    for (size_t i = 0; i < count; i++)
        marks[i] = other[i] ? marks[i] : MARK_UNUSED;
}

/* The picture's own edges count as used. */
bool erode_marks(Context *ctx, Bins *bins, size_t radius) {
    const size_t width = bins->size.width, count = pixel_count(bins->size);
    SCOPED_MEMORY uint8_t *before = allocate(ctx, count, 1);
    for (size_t n = 0; before && n < radius; n++) {
        memcpy(before, bins->marks, count);
        clear_where_unused(bins->marks, before + width, count - width);
        clear_where_unused(bins->marks + width, before, count - width);
        for (size_t row = 0; row < count; row += width) {
            clear_where_unused(bins->marks + row, before + row + 1, width - 1);
            clear_where_unused(bins->marks + row + 1, before + row, width - 1);
        }
    }
    return before != NULL;
}

/* Their sides are powers of 2, so that a bin lies in as few tiles as it can. */
bool add_bins(Context *ctx, Bins *bins, Mark mark, size_t most, size_t every) {
    const size_t marked = count_marks(bins, mark);
    Size shape = {1, 1};
    while (pixel_count(shape) * most < marked)
        *(shape.width > shape.height ? &shape.height : &shape.width) *= 2;
    for (uint32_t y = 0; y < bins->size.height; y += shape.height)
        for (uint32_t x = 0; x < bins->size.width; x += shape.width) {
            if ((x / shape.width + 2 * (y / shape.height)) % every != 0)
                continue;
            const Window window = {x, y, (uint32_t)min_size(shape.width, bins->size.width - x),
                                   (uint32_t)min_size(shape.height, bins->size.height - y)};
            const uint32_t pixels = count_in(bins, window, mark);
            if (pixels > pixel_count(shape) / 16 &&
                !LIST_PUSH(ctx, &bins->list, (Bin){window, pixels, mark}))
                return false;
        }
    return true;
}

Rgb bin_mean(const Bins *bins, const Bin *bin, const Image *picture, ptrdiff_t offset) {
    const Window window = bin->window;
    Rgb sum = BLACK;
    for (size_t y = window.y; y < window.y + window.height; y++)
        for (size_t x = 0, i = y * bins->size.width + window.x; x < window.width; x++, i++)
            if (bins->marks[i] == bin->mark)
                sum += image_rgb(picture, (size_t)((ptrdiff_t)i + offset));
    return sum / (float)bin->pixels;
}
