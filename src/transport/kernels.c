#include "transport/kernels.h"

static void weighted_sum(const Half *planes, const float *scales, const float *weights,
                         size_t lights, float sum[TILE_VALUES]) {
    memset(sum, 0, TILE_VALUES * sizeof(float));
    for (size_t plane = 0; plane < 3 * lights; plane++) {
        const float weight = weights[plane] * scales[plane / 3];
        float *channel = sum + plane % 3 * TILE_PIXELS;
        if (weight != 0)
            for (size_t i = 0; i < TILE_PIXELS; i++)
                channel[i] += weight * half_to_float(planes[plane * TILE_PIXELS + i]);
    }
}

static Rgb value_at(const Run *run, size_t k) {
    const Half *value = run->values + 3 * k;
    return (Rgb){half_to_float(value[0]), half_to_float(value[1]), half_to_float(value[2])};
}

static Rgb gather(const Run *run, const Rgb *x) {
    Rgb sum = BLACK;
    for (size_t k = 0; k < run->count; k++)
        sum += value_at(run, k) * x[run->indices ? run->indices[k] : k];
    return sum;
}

static void scatter(const Run *run, Rgb x, Rgb *y) {
    for (size_t k = 0; k < run->count; k++)
        y[run->indices ? run->indices[k] : k] += value_at(run, k) * x;
}

const Kernels PORTABLE_KERNELS = {weighted_sum, gather, scatter};

const Kernels *best_kernels(void) { return avx2_kernels() ? avx2_kernels() : &PORTABLE_KERNELS; }
