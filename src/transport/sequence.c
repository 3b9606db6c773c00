/* A tile comes from memory for the first frame, and from the cache for the rest. */
#include "transport/sequence.h"

typedef struct {
    const StageTransport *T;
    const Kernels *kernels;
    const float *weights;
    Image *const *pictures;
    size_t frames;
    const size_t *places; /* For each tile: 1 + its place among those stored, or 0. */
} Sequence;

enum { TILES_PER_STEP = 16 };

static void interleave(const float *sum, const float *alpha, Window window, Image *picture) {
    const size_t channels = picture->channels;
    for (size_t y = 0; y < window.height; y++) {
        float *row = image_pixel(picture, (window.y + y) * picture->size.width + window.x);
        for (size_t x = 0, i = y * TILE_SIDE; x < window.width; x++, i++) {
            const Rgb rgba = {sum[i], sum[TILE_PIXELS + i], sum[(size_t)2 * TILE_PIXELS + i],
                              alpha[i]};
            if (channels == 4)
                memcpy(row + 4 * x, &rgba, sizeof rgba);
            else
                store3(row + 3 * x, rgba);
        }
    }
}

static void relight_tile(const Sequence *sequence, size_t tile) {
    const StageTransport *T = sequence->T;
    const size_t lights = T->setup.lights, k = sequence->places[tile] - 1;
    const bool stored = sequence->places[tile] > 0;
    _Alignas(64) float sum[TILE_VALUES] = {0};
    float alpha[TILE_PIXELS] = {0};
    for (size_t i = 0; stored && i < TILE_PIXELS; i++)
        alpha[i] = half_to_float(T->alpha[k * TILE_PIXELS + i]);
    for (size_t frame = 0; frame < sequence->frames; frame++) {
        if (stored)
            sequence->kernels->weighted_sum(T->planes + k * lights * TILE_VALUES,
                                            T->scales + k * lights,
                                            sequence->weights + 3 * frame * lights, lights, sum);
        interleave(sum, alpha, tile_window(T->setup.camera.size, tile), sequence->pictures[frame]);
    }
}

static bool relight_step(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const Sequence *sequence = job;
    const size_t tiles = tile_count(sequence->T->setup.camera.size), first = step * TILES_PER_STEP;
    for (size_t tile = first; tile < min_size(first + TILES_PER_STEP, tiles); tile++)
        relight_tile(sequence, tile);
    return true;
}

bool stage_relight_frames(Context *ctx, const StageTransport *T, const float *weights,
                          Image *const *pictures, size_t frames) {
    if (frames == 1)
        return stage_relight(ctx, T, weights, pictures[0]);
    const size_t tiles = tile_count(T->setup.camera.size);
    SCOPED_MEMORY size_t *places = allocate(ctx, tiles, sizeof(size_t));
    if (!places)
        return false;
    for (size_t k = 0; k < T->stored_count; k++)
        places[T->tile_ids[k]] = k + 1;
    Sequence sequence = {T, best_kernels(), weights, pictures, frames, places};
    return parallel_for(ctx, (Progress){"Relighting", 0, 1}, divide_up(tiles, TILES_PER_STEP),
                        relight_step, &sequence);
}
