/* T w for a stage, exact or compressed, and for any number of frames. A tile comes from memory
 * once, and all the frames use it while it is in the cache. */

#include "transport/kernels/plane.h"
#include "transport/stage/stage.h"

enum { TILES_PER_STEP = 16 };

typedef struct {
    const StageTransport *T;
    Kernels kernels;
    const float *weights; /* [frame][light][channel] */
    Image *const *pictures;
    size_t frames;
    EmptyTiles empty_tiles;

    /* For a compressed stage. */
    float *planar_weights; /* [frame][channel][light], times the lights' scales. */
    bool stays_positive;   /* Its error must not make light negative. */
} Relight;

/* What one thread needs for a tile. */
typedef struct {
    _Alignas(64) float sums[FRAMES_AT_ONCE][TILE_VALUES];

    float *weights; /* Of a tile's planes: [frame][plane][channel]. */
} Scratch;

static float *window_row(const Image *picture, Window window, size_t y) {
    return image_pixel(picture, (window.y + y) * picture->size.width + window.x);
}

/* Streamed pixels are not read first, and do not push T out of the cache. */
static bool can_stream(const Image *picture) {
    return picture->channels == 4 && picture->size.width * sizeof(float[4]) % CACHE_LINE == 0;
}

void stage_put_tile(const Kernels *kernels, const StageTransport *T, size_t k, const float *sum,
                    float least, Image *picture) {
    const TileTarget to = tile_target(picture, T->tile_ids[k]);
    const Half *alpha = T->alpha + k * TILE_PIXELS;
    if (can_stream(picture) && to.width == TILE_SIDE && to.height == TILE_SIDE)
        kernels->stream_tile(sum, alpha, least, to.pixels, to.stride);
    else
        put_tile(sum, alpha, least, to);
}

static void relight_tile(const Relight *relight, size_t k, Scratch *scratch) {
    const StageTransport *T = relight->T;
    const Kernels *kernels = &relight->kernels;

    const size_t lights = T->setup.lights, stride = mix_stride(lights);
    const Planes planes = tile_planes(T, k);
    for (size_t frame = 0; frame < relight->frames;) {
        const size_t together = relight->frames - frame >= FRAMES_AT_ONCE ? FRAMES_AT_ONCE : 1;
        for (size_t f = 0; T->mixes && f < together; f++)
            kernels->mix(T->mixes + T->rank_starts[k] * stride, planes.count, stride,
                         relight->planar_weights + 3 * (frame + f) * stride,
                         scratch->weights + 3 * f * planes.count);
        const float *weights = T->mixes ? scratch->weights : relight->weights + 3 * frame * lights;
        (together > 1 ? kernels->weighted_sums : kernels->weighted_sum)(&planes, weights,
                                                                        scratch->sums[0]);
        for (size_t f = 0; f < together; f++, frame++)
            stage_put_tile(kernels, T, k, scratch->sums[f], relight->stays_positive ? 0 : -INFINITY,
                           relight->pictures[frame]);
    }
}

/* Tiles `first` to `end` of one row of tiles. */
static void clear_tiles(const Relight *relight, size_t first, size_t end) {
    const Size size = relight->T->setup.camera.size;
    if (first == end || relight->empty_tiles == EMPTY_TILES_KEPT)
        return;
    const Window left = tile_window(size, first), right = tile_window(size, end - 1);
    for (size_t frame = 0; frame < relight->frames; frame++) {
        const Image *picture = relight->pictures[frame];
        const size_t count = (size_t)(right.x + right.width - left.x) * picture->channels;
        for (size_t y = 0; y < left.height; y++)
            if (can_stream(picture))
                relight->kernels.stream_zeros(window_row(picture, left, y), count);
            else
                memset(window_row(picture, left, y), 0, count * sizeof(float));
    }
}

static size_t steps_across(Size size) { return divide_up(tiles_across(size), TILES_PER_STEP); }

static bool relight_step(Context *ctx, void *job, size_t step) {
    const Relight *relight = job;
    const StageTransport *T = relight->T;
    const Size size = T->setup.camera.size;
    const size_t row_start = step / steps_across(size) * tiles_across(size);
    size_t tile = row_start + step % steps_across(size) * TILES_PER_STEP;
    const size_t end = min_size(tile + TILES_PER_STEP, row_start + tiles_across(size));

    SCOPED_MEMORY float *weights = allocate(ctx, T->mixes ? highest_rank(T->setup.lights) : 0,
                                            sizeof(float[FRAMES_AT_ONCE][3]));
    if (!weights)
        return false;
    Scratch scratch;
    scratch.weights = weights;
    for (size_t k = first_stored(T, tile); k < T->stored_count && T->tile_ids[k] < end; k++) {
        clear_tiles(relight, tile, T->tile_ids[k]);
        relight_tile(relight, k, &scratch);
        tile = T->tile_ids[k] + 1;
    }
    clear_tiles(relight, tile, end);
    relight->kernels.end_streams();
    return true;
}

/* Fills a Relight's `planar_weights`. True if none is negative. */
static bool make_planar(const StageTransport *T, const float *weights, size_t frames,
                        float *planar) {
    const size_t lights = T->setup.lights, stride = mix_stride(lights);
    bool positive = true;
    for (size_t k = 0; k < 3 * frames * lights; k++) {
        const size_t frame = k / 3 / lights, light = k / 3 % lights;
        planar[(3 * frame + k % 3) * stride + light] = weights[k] * T->light_scales[light];
        positive &= weights[k] >= 0;
    }
    return positive;
}

static bool relight_frames(Context *ctx, const StageTransport *T, const float *weights,
                           Image *const *pictures, size_t frames, EmptyTiles empty_tiles,
                           bool may_clamp) {
    const size_t stride = mix_stride(T->setup.lights);
    SCOPED_MEMORY float *planar =
        allocate(ctx, T->mixes ? frames + 1 : 0, 3 * stride * sizeof(float));
    Relight relight = {T, best_kernels(), weights, pictures, frames, empty_tiles, planar};
    relight.stays_positive =
        planar && T->mixes && make_planar(T, weights, frames, planar) && may_clamp;
    const Size size = T->setup.camera.size;
    return planar && stage_verify(ctx, T, MAIN_PARTS) &&
           parallel_for(ctx, (Progress){frames > 1 ? "Relighting" : NULL, 0, 1},
                        steps_across(size) * divide_up(size.height, TILE_SIDE), relight_step,
                        &relight);
}

bool stage_relight(Context *ctx, const StageTransport *T, const float *weights,
                   Image *const *pictures, size_t frames, EmptyTiles empty_tiles) {
    return relight_frames(ctx, T, weights, pictures, frames, empty_tiles, true);
}

bool stage_multiply(Context *ctx, const StageTransport *T, const float *weights, size_t frames,
                    float *rgb) {
    const Size size = T->setup.camera.size;
    SCOPED_MEMORY Image *images = allocate(ctx, frames, sizeof(Image));
    SCOPED_MEMORY Image **pictures = allocate(ctx, frames, sizeof(Image *));
    if (!images || !pictures)
        return false;
    for (size_t frame = 0; frame < frames; frame++) {
        images[frame] = (Image){size, 3, rgb + 3 * frame * pixel_count(size)};
        pictures[frame] = &images[frame];
    }
    return relight_frames(ctx, T, weights, pictures, frames, EMPTY_TILES_CLEARED, false);
}

bool stage_product_new(Context *ctx, const StageTransport *T, const float *weights,
                       StageProduct *product) {
    const size_t lights = T->setup.lights;
    *product = (StageProduct){T, best_kernels()};
    if (largest_magnitude(weights, 3 * lights) == 0)
        return true;
    product->weights = allocate(ctx, mix_stride(lights) + MIX_GROUP, sizeof(float[3]));
    if (product->weights && T->mixes)
        product->stays_positive = make_planar(T, weights, 1, product->weights);
    else if (product->weights)
        memcpy(product->weights, weights, lights * sizeof(float[3]));
    return product->weights != NULL;
}

void stage_product_free(StageProduct *product) { free(product->weights); }

bool stage_product_tile(Context *ctx, const StageProduct *product, size_t k,
                        float sum[TILE_VALUES]) {
    const StageTransport *T = product->T;
    const Planes planes = tile_planes(T, k);
    if (!product->weights || planes.count == 0) {
        memset(sum, 0, sizeof(float[TILE_VALUES]));
        return true;
    }
    const size_t stride = mix_stride(T->setup.lights);
    SCOPED_MEMORY float *mixed = allocate(ctx, T->mixes ? planes.count + 1 : 0, sizeof(float[3]));
    if (!mixed)
        return false;
    if (T->mixes)
        product->kernels.mix(T->mixes + T->rank_starts[k] * stride, planes.count, stride,
                             product->weights, mixed);
    product->kernels.weighted_sum(&planes, T->mixes ? mixed : product->weights, sum);
    for (size_t i = 0; product->stays_positive && i < TILE_VALUES; i++)
        sum[i] = max_f(sum[i], 0);
    return true;
}

void put_tile(const float *sum, const Half *alpha, float least, TileTarget to) {
    for (size_t y = 0; y < to.height; y++)
        for (size_t x = 0, i = y * TILE_SIDE; x < to.width; x++, i++) {
            float *pixel = to.pixels + y * to.stride + x * to.channels;
            for (size_t c = 0; c < 3; c++)
                pixel[c] = max_f(sum[c * TILE_PIXELS + i], least);
            if (to.channels == 4)
                pixel[3] = half_to_float(alpha[i]);
        }
}
