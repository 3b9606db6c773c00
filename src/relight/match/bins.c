#include "relight/match/bins.h"

#include "transport/stage/fine.h"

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

void mark_glossy(const StageTransport *T, Bins *bins) {
    for (size_t k = 0; T->setup.has_fine && k < T->stored_count; k++) {
        const Window window = tile_window(bins->size, T->tile_ids[k]);
        const uint8_t *kinds = pixel_kinds(T, k);
        for (size_t y = 0; y < window.height; y++) {
            uint8_t *marks = bins->marks + (window.y + y) * bins->size.width + window.x;
            for (size_t x = 0; x < window.width; x++)
                marks[x] = marks[x] == MARK_SUBJECT && kinds[y * TILE_SIDE + x] == PIXEL_GLOSSY
                               ? MARK_GLOSSY
                               : marks[x];
        }
    }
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

/* The bin whose cell of the grid starts at x, y. */
static Bin bin_at(const Bins *bins, Mark mark, Size shape, uint32_t x, uint32_t y) {
    const Size reach = mark == MARK_GLOSSY ? (Size){shape.width / 2, shape.height / 2} : (Size){0};
    Bin bin = {{x > 0 ? x - reach.width : 0, y > 0 ? y - reach.height : 0}, mark};
    bin.window.width =
        (uint32_t)min_size(x + shape.width + reach.width, bins->size.width) - bin.window.x;
    bin.window.height =
        (uint32_t)min_size(y + shape.height + reach.height, bins->size.height) - bin.window.y;
    bin.middle =
        (Vec2){(float)x + (float)(shape.width - 1) / 2, (float)y + (float)(shape.height - 1) / 2};
    if (mark != MARK_GLOSSY) {
        bin.pixels = (float)count_in(bins, bin.window, mark);
        return bin;
    }
    bin.fading = (Vec2){1 / (float)shape.width, 1 / (float)shape.height};
    for (size_t v = bin.window.y; v < bin.window.y + bin.window.height; v++)
        for (size_t u = bin.window.x; u < bin.window.x + bin.window.width; u++)
            bin.pixels += bin_weight(bins, &bin, u, v);
    return bin;
}

/* Their sides are powers of 2, so that a bin lies in as few tiles as it can. */
bool add_bins(Context *ctx, Bins *bins, Mark mark, size_t least_area, size_t every) {
    Size shape = {1, 1};
    while (pixel_count(shape) < least_area)
        *(shape.width > shape.height ? &shape.height : &shape.width) *= 2;
    for (uint32_t y = 0; y < bins->size.height; y += shape.height)
        for (uint32_t x = 0; x < bins->size.width; x += shape.width) {
            if ((x / shape.width + 2 * (y / shape.height)) % every != 0)
                continue;
            const Bin bin = bin_at(bins, mark, shape, x, y);
            if (bin.pixels > (float)pixel_count(shape) / 16 && !LIST_PUSH(ctx, &bins->list, bin))
                return false;
        }
    return true;
}
