/* The dense products of kernels.h, for any width of SIMD vector, with their sums in registers.
 * First define what kernels_sums.h needs, and sum_lanes(). */
#pragma once

SIMD static void unpack(const Half *halves, size_t count, float factor, float *values) {
    for (size_t i = 0; i < count; i += LANES)
        LANES_OP(storeu)(values + i, factor * load_values((const char *)halves, i, sizeof(Half)));
}

enum { B_ROWS = LANES == 16 ? ROW_GROUP : ROW_GROUP / 2 }; /* AVX2 has half the registers. */

/* Adds up the products of one vector in every VALUE_GROUP values. */
SIMD static inline void add_lane_products(const float *a, const float *b,
                                          Lanes totals[B_ROWS][ROW_GROUP]) {
    Lanes sums[B_ROWS][ROW_GROUP] = {0};
    for (size_t at = 0; at < TILE_VALUES; at += VALUE_GROUP) {
#pragma GCC unroll 4
        for (size_t n = 0; n < B_ROWS; n++)
#pragma GCC unroll 4
            for (size_t m = 0; m < ROW_GROUP; m++)
                sums[n][m] = LANES_OP(fmadd)(LANES_OP(loadu)(a + m * TILE_VALUES + at),
                                             LANES_OP(loadu)(b + n * TILE_VALUES + at), sums[n][m]);
    }
#pragma GCC unroll 4
    for (size_t n = 0; n < B_ROWS; n++)
#pragma GCC unroll 4
        for (size_t m = 0; m < ROW_GROUP; m++)
            totals[n][m] += sums[n][m];
}

/* Every width keeps VALUE_GROUP running sums, and so rounds alike. */
SIMD static void inner_products(const float *a, size_t a_rows, const float *b, size_t b_rows,
                                float *products, size_t stride) {
    for (size_t j = 0; j < b_rows; j += B_ROWS)
        for (size_t i = 0; i < a_rows; i += ROW_GROUP) {
            Lanes totals[B_ROWS][ROW_GROUP] = {0};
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
SIMD static inline void add_to_run(Coefficients c, const float *b, size_t b_rows, float *result) {
    Lanes sums[ROW_GROUP][RUN_VECTORS];
#pragma GCC unroll 4
    for (size_t m = 0; m < ROW_GROUP; m++)
#pragma GCC unroll 4
        for (size_t v = 0; v < RUN_VECTORS; v++)
            sums[m][v] = LANES_OP(loadu)(result + m * TILE_VALUES + v * LANES);
    for (size_t j = 0; j < b_rows; j++) {
#pragma GCC unroll 4
        for (size_t m = 0; m < ROW_GROUP; m++) {
            const Lanes factor = LANES_OP(set1)(c.values[m * c.row_step + j * c.column_step]);
#pragma GCC unroll 4
            for (size_t v = 0; v < RUN_VECTORS; v++)
                sums[m][v] = LANES_OP(fmadd)(
                    factor, LANES_OP(loadu)(b + j * TILE_VALUES + v * LANES), sums[m][v]);
        }
    }
#pragma GCC unroll 4
    for (size_t m = 0; m < ROW_GROUP; m++)
#pragma GCC unroll 4
        for (size_t v = 0; v < RUN_VECTORS; v++)
            LANES_OP(storeu)(result + m * TILE_VALUES + v * LANES, sums[m][v]);
}

/* A panel of B stays in the first-level cache while every group of the result takes from it. */
SIMD static void add_product(Coefficients c, const float *b, size_t b_rows, float *result,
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
