#include "transport/kernels/kernels.h"

#include "base/math/lanes.h"

static void stream_tile(const float *sum, const Half *alpha, float least, float *pixels,
                        size_t stride) {
    for (size_t i = 0; i < TILE_PIXELS; i += LANES) {
        Float rgb[3];
        for (size_t c = 0; c < 3; c++)
            rgb[c] = lanes_max(load_floats(sum + c * TILE_PIXELS + i), splat(least));
        const Float4 four = transposed(rgb[0], rgb[1], rgb[2], load_halves(alpha + i));
        float *to = pixels + i / TILE_SIDE * stride + i % TILE_SIDE * 4;
#pragma GCC unroll 4
        for (size_t k = 0; k < LANES / 4; k++, to += 16) {
            stream_quad(to, quad_of(four.x, k)), stream_quad(to + 4, quad_of(four.y, k));
            stream_quad(to + 8, quad_of(four.z, k)), stream_quad(to + 12, quad_of(four.w, k));
        }
    }
}

static void stream_zeros(float *values, size_t count) {
    for (size_t i = 0; i < count; i += 4)
        stream_quad(values + i, BLACK);
}

/* The fourth lane takes the next value's red, and is never used. */
INLINE Rgb value_at(const Half *values, size_t k) { return load_four_halves(values + 3 * k); }

enum { DENSE_COLUMNS = 1024 };

/* A dense row is a plain run of r, g, b, so x is packed the same way. */
static void gather_dense(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    for (size_t left = 0; left < rows->columns; left += DENSE_COLUMNS) {
        const size_t count = min_size(DENSE_COLUMNS, rows->columns - left),
                     whole = count / LANES * LANES;
        float packed[3 * DENSE_COLUMNS];
        for (size_t k = 0; k < whole; k++)
            store3(packed + 3 * k, x[left + k]);
        for (size_t row = first; row < end; row++) {
            const Half *values = rows->values + 3 * (row * rows->columns + left);
            Float sums[3] = {0};
            for (size_t i = 0; i < 3 * whole; i += 3 * (size_t)LANES) {
                __builtin_prefetch(values + 3 * rows->columns + i);
                for (size_t j = 0; j < 3; j++)
                    sums[j] = fused(load_halves(values + i + LANES * j),
                                    load_floats(packed + i + LANES * j), sums[j]);
            }
            Rgb sum = BLACK;
            for (size_t k = 0; k < LANES; k++)
                sum += load3((const float *)sums + 3 * k);
            for (size_t k = whole; k < count; k++)
                sum += value_at(values, k) * x[left + k];
            y[row] += rows->scales[row] * sum;
        }
    }
}

static void gather_rows(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    if (!m.starts)
        gather_dense(rows, first, end, x, y);
    for (size_t row = first; m.starts && row < end; row++) {
        Rgb sum = BLACK;
        for (size_t k = m.starts[row], stop = m.starts[row + 1]; k < stop; k++)
            sum += value_at(m.values, k) * x[m.indices[k]];
        y[row] += m.scales[row] * sum;
    }
}

/* The sums are packed as a dense row is. Channels repeat every three vectors. */
static void scatter_dense(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    for (size_t left = 0; left < rows->columns; left += DENSE_COLUMNS) {
        const size_t count = min_size(DENSE_COLUMNS, rows->columns - left),
                     whole = count / LANES * LANES;
        Float sums[3 * DENSE_COLUMNS / LANES] = {0};
        for (size_t row = first; row < end; row++) {
            const Half *values = rows->values + 3 * (row * rows->columns + left);
            const Rgb factor = rows->scales[row] * x[row];
            if (is_black(factor))
                continue;
            Float factors[3];
            for (uint32_t j = 0; j < 3; j++) {
                const UInt channels = (lane_numbers() + LANES * j) % 3;
                factors[j] = where(channels == 0, splat(factor[0]),
                                   where(channels == 1, splat(factor[1]), splat(factor[2])));
            }
            for (size_t i = 0; i < 3 * whole / LANES; i += 3) {
                __builtin_prefetch(values + 3 * rows->columns + LANES * i);
                for (size_t j = 0; j < 3; j++)
                    sums[i + j] =
                        fused(load_halves(values + LANES * (i + j)), factors[j], sums[i + j]);
            }
            for (size_t k = whole; k < count; k++)
                y[left + k] += value_at(values, k) * factor;
        }
        for (size_t k = 0; k < whole; k++)
            y[left + k] += load3((const float *)sums + 3 * k);
    }
}

static void scatter_rows(const Rows *rows, size_t first, size_t end, const Rgb *x, Rgb *y) {
    const Rows m = *rows;
    if (!m.starts) {
        scatter_dense(rows, first, end, x, y);
        return;
    }
    for (size_t row = first; row < end; row++) {
        const Rgb factor = m.scales[row] * x[row];
        if (is_black(factor))
            continue;
        for (size_t k = m.starts[row], stop = m.starts[row + 1]; k < stop; k++)
            y[m.indices[k]] += value_at(m.values, k) * factor;
    }
}

static void unpack(const Half *halves, size_t count, float factor, float *values) {
    for (size_t i = 0; i < count; i += LANES)
        store_floats(values + i, factor * load_halves(halves + i));
}

static void pack(const float *values, size_t count, float factor, Half *halves) {
    for (size_t i = 0; i < count; i += LANES)
        store_halves(halves + i, factor * load_floats(values + i));
}

enum { B_ROWS = LANES == 16 ? ROW_GROUP : ROW_GROUP / 2 }; /* AVX2 has half the registers. */

/* Adds up the products of one vector in every VALUE_GROUP values. */
INLINE void add_lane_products(const float *a, const float *b, Float totals[B_ROWS][ROW_GROUP]) {
    Float sums[B_ROWS][ROW_GROUP] = {0};
    for (size_t at = 0; at < TILE_VALUES; at += VALUE_GROUP) {
#pragma GCC unroll 4
        for (size_t n = 0; n < B_ROWS; n++)
#pragma GCC unroll 4
            for (size_t m = 0; m < ROW_GROUP; m++)
                sums[n][m] = fused(load_floats(a + m * TILE_VALUES + at),
                                   load_floats(b + n * TILE_VALUES + at), sums[n][m]);
    }
#pragma GCC unroll 4
    for (size_t n = 0; n < B_ROWS; n++)
#pragma GCC unroll 4
        for (size_t m = 0; m < ROW_GROUP; m++)
            totals[n][m] += sums[n][m];
}

/* Every width keeps VALUE_GROUP running sums, and so rounds alike. */
static void inner_products(const float *a, size_t a_rows, const float *b, size_t b_rows,
                           float *products, size_t stride) {
    for (size_t j = 0; j < b_rows; j += B_ROWS)
        for (size_t i = 0; i < a_rows; i += ROW_GROUP) {
            Float totals[B_ROWS][ROW_GROUP] = {0};
            for (size_t at = 0; at < VALUE_GROUP; at += LANES)
                add_lane_products(a + i * TILE_VALUES + at, b + j * TILE_VALUES + at, totals);
#pragma GCC unroll 4
            for (size_t n = 0; n < B_ROWS; n++)
#pragma GCC unroll 4
                for (size_t m = 0; m < ROW_GROUP; m++)
                    products[(i + m) * stride + j + n] = sum_lanes(totals[n][m]);
        }
}

enum { RUN_VECTORS = LANES == 16 ? 4 : 3, RUN_VALUES = RUN_VECTORS * LANES };

/* add_product() for a group of the result's rows, and RUN_VALUES of its columns. */
INLINE void add_to_run(Coefficients c, const float *b, size_t b_rows, float *result) {
    Float sums[ROW_GROUP][RUN_VECTORS];
#pragma GCC unroll 4
    for (size_t m = 0; m < ROW_GROUP; m++)
#pragma GCC unroll 4
        for (size_t v = 0; v < RUN_VECTORS; v++)
            sums[m][v] = load_floats(result + m * TILE_VALUES + v * LANES);
    for (size_t j = 0; j < b_rows; j++) {
#pragma GCC unroll 4
        for (size_t m = 0; m < ROW_GROUP; m++) {
            const Float factor = splat(c.values[m * c.row_step + j * c.column_step]);
#pragma GCC unroll 4
            for (size_t v = 0; v < RUN_VECTORS; v++)
                sums[m][v] =
                    fused(factor, load_floats(b + j * TILE_VALUES + v * LANES), sums[m][v]);
        }
    }
#pragma GCC unroll 4
    for (size_t m = 0; m < ROW_GROUP; m++)
#pragma GCC unroll 4
        for (size_t v = 0; v < RUN_VECTORS; v++)
            store_floats(result + m * TILE_VALUES + v * LANES, sums[m][v]);
}

/* A panel of B stays in the first-level cache while every group of the result takes from it. */
static void add_product(Coefficients c, const float *b, size_t b_rows, float *result,
                        size_t result_rows) {
    enum { PANEL_ROWS = 32 };
    for (size_t j = 0; j < b_rows; j += PANEL_ROWS)
        for (size_t at = 0; at < TILE_VALUES; at += RUN_VALUES)
            for (size_t i = 0; i < result_rows; i += ROW_GROUP)
                add_to_run((Coefficients){c.values + i * c.row_step + j * c.column_step, c.row_step,
                                          c.column_step},
                           b + j * TILE_VALUES + at, min_size(PANEL_ROWS, b_rows - j),
                           result + i * TILE_VALUES + at);
}

const Kernels PER_ISA(KERNELS) = {PER_ISA(weighted_sum),
                                  PER_ISA(weighted_sums),
                                  PER_ISA(mix_weights),
                                  PER_ISA(mix_listed),
                                  stream_tile,
                                  stream_zeros,
                                  end_streams,
                                  gather_rows,
                                  scatter_rows,
                                  PER_ISA(gather_bundle),
                                  PER_ISA(scatter_bundle),
                                  unpack,
                                  pack,
                                  inner_products,
                                  add_product,
                                  PER_ISA(plane_products)};
