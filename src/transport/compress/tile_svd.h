/* The leading singular vectors of a tile, by subspace iteration (Halko, Martinsson and Tropp 2011).
 *
 * A has a row for each light, and is about C' V. V's rows are orthonormal, and C = V A'. A
 * component's gain, |C[k]|^2, is the squared error that it removes. */
#pragma once

#include "base/jobs/parallel.h"
#include "base/memory.h"
#include "transport/kernels/plane.h"

static inline size_t round_up(size_t count, size_t group) {
    return divide_up(count, group) * group;
}

/* Iterating on a few more components than are wanted makes those converge sooner. */
enum { LEAST_SPARES = 2 };

/* Declare it SCOPED(svd_free). */
typedef struct {
    Kernels kernels;
    size_t rows, stride;    /* A's rows, and the length of C's. Zeros fill both up to the stride. */
    size_t count, capacity; /* Of components. */
    size_t segments, pitch; /* A longer row has several planes, this many apart. */
    Plane *A, *V;
    float *C;
} TileSvd;

/* With room for `capacity` components. The caller then fills A. */
bool svd_of_segments(Context *ctx, size_t rows, size_t segments, size_t capacity, TileSvd *svd);
static inline bool svd_new(Context *ctx, size_t rows, size_t capacity, TileSvd *svd) {
    return svd_of_segments(ctx, rows, 1, capacity, svd);
}
void svd_free(TileSvd *svd);

/* Improves on the `count` rows of C, which are a guess at any scale. Then adds components until
 * some have a gain under 1, and sorts them all by gain. Returns how many have more. */
size_t svd_refine(TileSvd *svd);

static inline float *svd_mix(const TileSvd *svd, size_t k) { return svd->C + k * svd->stride; }
