/* The kernels as plain loops, for those in lanes to agree with. */
#pragma once

#include "transport/kernels/kernels.h"

static void weighted_sum(const Planes *planes, const float *weights, float *sum) {
    memset(sum, 0, TILE_VALUES * sizeof(float));
    for (size_t plane = 0; plane < 3 * planes->count; plane++) {
        const float weight = weights[plane] * planes->scales[plane / 3];
        float *channel = sum + plane % 3 * TILE_PIXELS;
        if (weight != 0)
            for (size_t i = 0; i < TILE_PIXELS; i++)
                channel[i] += weight * plane_value(planes, plane * TILE_PIXELS + i);
    }
}

static void weighted_sums(const Planes *planes, const float *weights, float *sums) {
    for (size_t frame = 0; frame < FRAMES_AT_ONCE; frame++)
        weighted_sum(planes, weights + 3 * frame * planes->count, sums + frame * TILE_VALUES);
}

static void mix(const Half *mixes, size_t rank, size_t stride, const float *weights, float *mixed) {
    memset(mixed, 0, 3 * rank * sizeof(float));
    for (size_t k = 0; k < rank; k++)
        for (size_t light = 0; light < stride; light++)
            for (size_t c = 0; c < 3; c++)
                mixed[3 * k + c] +=
                    half_to_float(mixes[k * stride + light]) * weights[c * stride + light];
}

static void mix_of_listed(const ListedMixes *listed, const Rgb *weights, float *mixed) {
    memset(mixed, 0, 3 * listed->rank * sizeof(float));
    for (size_t l = 0; l < listed->count; l++)
        for (size_t k = 0; k < listed->rank; k++)
            for (size_t c = 0; c < 3; c++)
                mixed[3 * k + c] +=
                    (float)listed->mixes[l * listed->rank + k] * weights[listed->lights[l]][c];
}

static void stream_tile(const float *sum, const Half *alpha, float least, float *pixels,
                        size_t stride) {
    put_tile(sum, alpha, least, (TileTarget){pixels, stride, TILE_SIDE, TILE_SIDE, 4});
}

static void stream_zeros(float *values, size_t count) { memset(values, 0, count * sizeof(float)); }

static void end_streams(void) {}

static Rgb value_at(const Rows *rows, size_t k) {
    const Half *value = rows->values + 3 * k;
    return (Rgb){half_to_float(value[0]), half_to_float(value[1]), half_to_float(value[2])};
}

static size_t start_of(const Rows *rows, size_t row) {
    return rows->starts ? rows->starts[row] : row * rows->columns;
}

static size_t column_of(const Rows *rows, size_t row, size_t k) {
    return rows->starts ? rows->indices[k] : k - row * rows->columns;
}

static void gather(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    for (size_t row = first; row < end; row++) {
        Rgb sum = BLACK;
        for (size_t k = start_of(rows, row); k < start_of(rows, row + 1); k++)
            sum += value_at(rows, k) * x[column_of(rows, row, k)];
        y[row] += rows->scales[row] * sum;
    }
}

static void scatter(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    for (size_t row = first; row < end; row++)
        for (size_t k = start_of(rows, row); !is_black(x[row]) && k < start_of(rows, row + 1); k++)
            y[column_of(rows, row, k)] += value_at(rows, k) * (rows->scales[row] * x[row]);
}

static void unpack(const Half *halves, size_t count, float factor, float *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = factor * half_to_float(halves[i]);
}

static void pack(const float *values, size_t count, float factor, Half *halves) {
    for (size_t i = 0; i < count; i++)
        halves[i] = float_to_half(factor * values[i]);
}

static void inner_products(const float *a, size_t a_rows, const float *b, size_t b_rows,
                           float *products, size_t stride) {
    for (size_t j = 0; j < b_rows; j++)
        for (size_t i = 0; i < a_rows; i++) {
            float sum = 0;
            for (size_t at = 0; at < TILE_VALUES; at++)
                sum += a[i * TILE_VALUES + at] * b[j * TILE_VALUES + at];
            products[i * stride + j] = sum;
        }
}

static void add_product(Coefficients c, const float *b, size_t b_rows, float *result,
                        size_t result_rows) {
    for (size_t i = 0; i < result_rows; i++)
        for (size_t j = 0; j < b_rows; j++) {
            const float factor = c.values[i * c.row_step + j * c.column_step];
            for (size_t at = 0; at < TILE_VALUES; at++)
                result[i * TILE_VALUES + at] += factor * b[j * TILE_VALUES + at];
        }
}

static const Kernels PLAIN = {weighted_sum, weighted_sums,    mix,         mix_of_listed,
                              stream_tile,  stream_zeros,     end_streams, gather,
                              scatter,      .unpack = unpack, pack,        inner_products,
                              add_product};
