/* A: what each bin measures under each light of a dome, at irradiance 1. It is T, small enough to
 * be multiplied hundreds of times. A column holds all the bins' red, then green, then blue. */
#pragma once

#include "lighting/sources/sky_cells.h"
#include "relight/match/bins.h"
#include "relight/relighter.h"

/* Declare it SCOPED(light_response_free). */
typedef struct {
    const Dome *dome;
    size_t rows; /* In each channel. Those past the last bin are 0. */
    float *columns;
    Dome *own; /* The dome, unless that is borrowed. */
} LightResponse;

void light_response_free(LightResponse *A);

static inline size_t column_floats(const LightResponse *A) { return 3 * A->rows; }

static inline float *column_at(const LightResponse *A, size_t light) {
    return A->columns + light * column_floats(A);
}

/* This many columns of zeros, for free(). */
static inline float *new_columns(Context *ctx, const LightResponse *A, size_t count) {
    return allocate(ctx, count * column_floats(A), sizeof(float));
}

static inline Rgb bin_rgb(const LightResponse *A, const float *column, size_t bin) {
    return (Rgb){column[bin], column[A->rows + bin], column[2 * A->rows + bin]};
}

static inline void set_bin(const LightResponse *A, float *column, size_t bin, Rgb value) {
    for (size_t c = 0; c < 3; c++)
        column[c * A->rows + bin] = value[c];
}

/* On the fine dome if the stage has one and it is wanted, and else on the stage's own. */
bool light_response_new(Context *ctx, Relighter *relighter, const Bins *bins, bool dome_only,
                        LightResponse *A);

/* Multiplies each row by its factor, in A and in one more column. */
bool scale_rows(Context *ctx, const LightResponse *A, const float *factors, float *column);

/* The inner product of two columns, and sum += factor column, in each channel. */
Rgb column_product(const LightResponse *A, const float *a, const float *b);
void add_column(const LightResponse *A, float *sum, Rgb factor, const float *column);

/* The factor of `column` that comes nearest to `wanted`. It is not negative. */
static inline Rgb nearest_factor(const LightResponse *A, const float *column, const float *wanted) {
    return positive_part(
        safe_divide(column_product(A, column, wanted), column_product(A, column, column)));
}

/* column = A E, for an irradiance from each light. */
void light_column(const LightResponse *A, const Rgb *E, float *column);

/* The same under cells of a sky after a turn, and under a lamp. */
bool cells_column(Context *ctx, const LightResponse *A, const SkyCells *cells, double degrees,
                  float *column);
bool lamp_column(Context *ctx, const LightResponse *A, const DistantLamp *lamp, float *column);

/* For each hat of a geodesic dome, the column of the cells' light under it. The dome turns with the
 * cells. Each hat's irradiance goes to `irradiances`, unless that is NULL. */
bool hat_columns(Context *ctx, const LightResponse *A, const SkyCells *cells, double degrees,
                 uint32_t lights, LightResponse *hats, Rgb *irradiances);

/* Cells of this panorama, or with NULL, of radiance 1. */
bool match_cells(Context *ctx, const Image *panorama, SkyCells *cells);
