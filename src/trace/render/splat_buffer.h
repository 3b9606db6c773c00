/* Sums of light per pixel that many threads add to. They are in fixed point, so the order of the
 * additions does not change them. */
#pragma once

#include "trace/accel/world.h"

#include <stdatomic.h>

/* Declare it SCOPED(splat_buffer_free). */
typedef struct {
    _Atomic int64_t *sums;
    double counts_per_unit;
} SplatBuffer;

/* A sum may be from 2^-30 to 2^30 times `typical`. */
bool splat_buffer_new(Context *ctx, size_t pixels, double typical, SplatBuffer *tally);
void splat_buffer_free(SplatBuffer *tally);

static inline void splat_add(const SplatBuffer *tally, size_t pixel, Rgb value) {
    for (int c = 0; c < 3; c++) {
        const double counts = value[c] * tally->counts_per_unit + 0.5;
        atomic_fetch_add_explicit(&tally->sums[3 * pixel + (size_t)c],
                                  (int64_t)(counts < 0x1p56 ? counts : 0x1p56),
                                  memory_order_relaxed);
    }
}

static inline void splat_prefetch(const SplatBuffer *tally, size_t pixel) {
    __builtin_prefetch((const void *)(tally->sums + 3 * pixel), 1);
}

static inline Rgb splat_sum(const SplatBuffer *tally, size_t pixel) {
    const _Atomic int64_t *sum = tally->sums + 3 * pixel;
    const double unit = 1 / tally->counts_per_unit;
    return (Rgb){(float)((double)sum[0] * unit), (float)((double)sum[1] * unit),
                 (float)((double)sum[2] * unit)};
}

/* The order of a pixel's radiance if `flux` spreads over what the camera sees. */
bool typical_radiance(Context *ctx, const World *world, const Pinhole *camera, double flux,
                      double *radiance);
