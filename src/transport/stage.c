#include "transport/stage.h"

#include "base/limits.h"

static bool read_lights(Context *ctx, const Container *container, StageSetup *setup) {
    uint64_t lights = 0, triangles = 0;
    setup->directions =
        container_array(ctx, container, "directions", SHAPE(TYPE_F32, ANY_LENGTH, 3), &lights);
    setup->triangles =
        container_array(ctx, container, "triangles", SHAPE(TYPE_U32, ANY_LENGTH, 3), &triangles);
    if (!setup->directions || !setup->triangles)
        return false;
    if (lights < 1 || lights > MAX_LIGHTS || triangles > 2 * lights)
        return fail_damaged(ctx, container, "it has %zu lights in %zu triangles", (size_t)lights,
                            (size_t)triangles);
    setup->lights = (uint32_t)lights;
    setup->triangle_count = (uint32_t)triangles;
    return true;
}

bool stage_read(Context *ctx, const Container *container, StageTransport *T) {
    if (!pinhole_read(ctx, container, "camera", &T->setup.camera) ||
        !provenance_read(ctx, container, &T->setup.provenance) ||
        !read_lights(ctx, container, &T->setup))
        return false;

    uint64_t stored = 0;
    const uint64_t lights = T->setup.lights;
    T->tile_ids = container_array(ctx, container, "tile_ids", SHAPE(TYPE_U32, ANY_LENGTH), &stored);
    if (!T->tile_ids)
        return false;
    T->stored_count = stored;
    const size_t tiles = tile_count(T->setup.camera.size);
    for (size_t k = 0; k < stored; k++)
        if (T->tile_ids[k] >= tiles || (k > 0 && T->tile_ids[k] <= T->tile_ids[k - 1]))
            return fail_damaged(ctx, container, "its tiles are out of range or out of order");

    T->planes = container_array(ctx, container, "planes",
                                SHAPE(TYPE_F16, stored, lights, 3, TILE_SIDE, TILE_SIDE), NULL);
    T->scales = container_array(ctx, container, "scales", SHAPE(TYPE_F32, stored, lights), NULL);
    T->alpha = container_array(ctx, container, "alpha",
                               SHAPE(TYPE_F16, stored, TILE_SIDE, TILE_SIDE), NULL);
    return T->planes && T->scales && T->alpha;
}

typedef struct {
    const StageTransport *T;
    const Kernels *kernels;
    const float *weights;
    Image *picture;
} Relight;

static float *window_row(const Image *picture, Window window, size_t y) {
    return image_pixel(picture, (window.y + y) * picture->size.width + window.x);
}

/* A tile's rows lie far apart in the picture, where the processor would not look ahead. */
static void prefetch_window(const Image *picture, Window window) {
    for (size_t y = 0; y < window.height; y++)
        for (size_t i = 0; i < (size_t)window.width * picture->channels; i += 16)
            __builtin_prefetch(window_row(picture, window, y) + i, 1, 2);
}

static void put_tile(Image *picture, Window window, const float *sum, const Half *alpha) {
    const float *green = sum + TILE_PIXELS, *blue = green + TILE_PIXELS;
    const size_t channels = picture->channels;
    float coverage[TILE_PIXELS];
    for (size_t i = 0; i < TILE_PIXELS; i++)
        coverage[i] = half_to_float(alpha[i]);
    for (size_t y = 0; y < window.height; y++) {
        float *pixel = window_row(picture, window, y);
        for (size_t i = y * TILE_SIDE; i < y * TILE_SIDE + window.width; i++, pixel += channels) {
            const Rgb rgba = {sum[i], green[i], blue[i], coverage[i]};
            if (channels == 4)
                memcpy(pixel, &rgba, sizeof rgba);
            else
                store3(pixel, rgba);
        }
    }
}

/* The first stored tile at or after `tile`. */
static size_t first_stored(const StageTransport *T, size_t tile) {
    size_t low = 0, high = T->stored_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (T->tile_ids[middle] < tile)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum { TILES_PER_STEP = 16 };

static bool relight_tiles(Context *ctx, void *job, size_t step) {
    (void)ctx;
    static const float NO_LIGHT[TILE_VALUES];
    static const Half NO_ALPHA[TILE_PIXELS];
    const Relight *relight = job;
    const StageTransport *T = relight->T;
    const Size size = T->setup.camera.size;
    const size_t lights = T->setup.lights, first = step * TILES_PER_STEP;
    const size_t end = min_size(first + TILES_PER_STEP, tile_count(size));

    for (size_t tile = first, k = first_stored(T, first); tile < end; tile++) {
        if (k == T->stored_count || T->tile_ids[k] != tile) {
            put_tile(relight->picture, tile_window(size, tile), NO_LIGHT, NO_ALPHA);
            continue;
        }
        prefetch_window(relight->picture, tile_window(size, tile));
        _Alignas(64) float sum[TILE_VALUES];
        relight->kernels->weighted_sum(T->planes + k * lights * TILE_VALUES, T->scales + k * lights,
                                       relight->weights, lights, sum);
        put_tile(relight->picture, tile_window(size, tile), sum, T->alpha + k * TILE_PIXELS);
        k++;
    }
    return true;
}

bool stage_relight(Context *ctx, const StageTransport *T, const float *weights, Image *picture) {
    Relight relight = {T, best_kernels(), weights, picture};
    return parallel_for(ctx, NO_PROGRESS, divide_up(tile_count(picture->size), TILES_PER_STEP),
                        relight_tiles, &relight);
}
