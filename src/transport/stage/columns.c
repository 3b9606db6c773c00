/* A stage's T, light by light. */
#include "transport/stage/stage.h"

/* Tiles are summed in this many groups whatever the threads, which fixes the order. */
enum { STRIPES = 64 };

/* How much of a compressed tile's component a light has. */
static float share_of(const StageTransport *T, size_t k, size_t component, size_t light) {
    return T->light_scales[light] *
           half_to_float(
               T->mixes[(T->rank_starts[k] + component) * mix_stride(T->setup.lights) + light]);
}

Image *stage_basis_image(Context *ctx, const StageTransport *T, uint32_t light) {
    SCOPED_IMAGE Image *image = image_new(ctx, T->setup.camera.size, 4);
    SCOPED_MEMORY float *weights = allocate(ctx, highest_rank(T->setup.lights), 3 * sizeof(float));
    if (!image || !weights)
        return NULL;
    if (!T->mixes)
        store3(weights + 3 * (size_t)light, WHITE);
    const Kernels kernels = best_kernels();
    for (size_t k = 0; k < T->stored_count; k++) {
        const Planes planes = tile_planes(T, k);
        for (size_t p = 0; T->mixes && p < planes.count; p++)
            store3(weights + 3 * p, splat3(share_of(T, k, p, light)));
        _Alignas(CACHE_LINE) float values[TILE_VALUES];
        kernels.weighted_sum(&planes, weights, values);
        put_tile(values, T->alpha + k * TILE_PIXELS, -INFINITY, tile_target(image, T->tile_ids[k]));
    }
    return TAKE(image);
}

void stage_tile_basis(const StageTransport *T, size_t k, Plane *basis) {
    const Planes planes = tile_planes(T, k);
    if (!T->mixes) {
        const Kernels kernels = best_kernels();
        for (size_t light = 0; light < planes.count; light++)
            kernels.unpack((const Half *)planes.values + light * TILE_VALUES, TILE_VALUES,
                           planes.scales[light], basis[light]);
        return;
    }
    memset(basis, 0, T->setup.lights * sizeof(Plane));
    for (size_t p = 0; p < planes.count; p++) {
        Plane component;
        for (size_t i = 0; i < TILE_VALUES; i++)
            component[i] = planes.scales[p] * plane_value(&planes, p * TILE_VALUES + i);
        for (size_t light = 0; light < T->setup.lights; light++)
            add_scaled(basis[light], share_of(T, k, p, light), component, TILE_VALUES);
    }
}

static void add_to_pixel(Plane plane, size_t pixel, Rgb value) {
    for (size_t c = 0; c < 3; c++)
        plane[c * TILE_PIXELS + pixel] += value[c];
}

void stage_pixel_basis(const StageTransport *T, size_t k, size_t from, Plane *basis, size_t to) {
    const Planes planes = tile_planes(T, k);
    for (size_t p = 0; p < planes.count; p++) {
        Rgb value = BLACK;
        for (size_t c = 0; c < 3; c++)
            value[c] = planes.scales[p] * plane_value(&planes, (3 * p + c) * TILE_PIXELS + from);
        if (!T->mixes)
            add_to_pixel(basis[p], to, value);
        for (size_t light = 0; T->mixes && light < T->setup.lights; light++)
            add_to_pixel(basis[light], to, share_of(T, k, p, light) * value);
    }
}

typedef struct {
    const StageTransport *T;
    const float *rgb;
    Rgb *sums; /* [stripe][light] */
} Transposed;

void stage_tile_transposed(const StageTransport *T, size_t k, const Plane picture, Rgb *sums) {
    enum { AT_ONCE = 256 };
    const Planes all = tile_planes(T, k);
    const size_t bytes = TILE_VALUES * (all.are_bytes ? 1 : sizeof(Half));
    for (size_t first = 0; first < all.count; first += AT_ONCE) {
        const Planes some = {(const char *)all.values + first * bytes, all.scales + first,
                             min_size(all.count - first, AT_ONCE), all.are_bytes};
        Rgb products[AT_ONCE];
        best_kernels().plane_products(&some, picture, products);
        for (size_t p = 0; p < some.count; p++) {
            if (!T->mixes)
                sums[first + p] += products[p];
            for (size_t light = 0; T->mixes && light < T->setup.lights; light++)
                sums[light] += share_of(T, k, first + p, light) * products[p];
        }
    }
}

static bool add_stripe(Context *ctx, void *job, size_t stripe) {
    (void)ctx;
    const Transposed *own = job;
    for (size_t k = stripe; k < own->T->stored_count; k += STRIPES) {
        Plane picture;
        tile_of_picture(&(Image){own->T->setup.camera.size, 3, (float *)own->rgb},
                        own->T->tile_ids[k], picture);
        stage_tile_transposed(own->T, k, picture, own->sums + stripe * own->T->setup.lights);
    }
    return true;
}

bool stage_multiply_transposed(Context *ctx, const StageTransport *T, const float *rgb,
                               float *sums) {
    const size_t lights = T->setup.lights;
    SCOPED_MEMORY Rgb *partial = allocate(ctx, STRIPES * lights, sizeof(Rgb));
    if (!partial ||
        !parallel_for(ctx, NO_PROGRESS, STRIPES, add_stripe, &(Transposed){T, rgb, partial}))
        return false;
    for (size_t light = 0; light < lights; light++) {
        for (size_t stripe = 1; stripe < STRIPES; stripe++)
            partial[light] += partial[stripe * lights + light];
        store3(sums + 3 * light, partial[light]);
    }
    return true;
}
