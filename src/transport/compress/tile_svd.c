#include "transport/compress/tile_svd.h"

#include "base/math/isa.h"

bool svd_new(Context *ctx, size_t rows, size_t capacity, TileSvd *svd) {
    const size_t stride = round_up(rows, VALUE_GROUP), room = round_up(capacity, ROW_GROUP);
    *svd = (TileSvd){best_kernels(),
                     rows,
                     stride,
                     .capacity = capacity,
                     .A = allocate_lines(ctx, (stride + room) * sizeof(Plane)),
                     .C = allocate_lines(ctx, room * stride * sizeof(float))};
    if (!svd->A || !svd->C)
        return false;
    svd->V = svd->A + stride;
    memset(svd->A + rows, 0, (stride - rows) * sizeof(Plane));
    return true;
}

void svd_free(TileSvd *svd) {
    free(svd->A);
    free(svd->C);
}

static float gain_of(const TileSvd *svd, size_t k) {
    return inner_product(svd_mix(svd, k), svd_mix(svd, k), svd->stride);
}

/* Returns the length that it had. */
static float normalise(float *v, size_t count) {
    const float norm = sqrtf(inner_product(v, v, count)), factor = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < count; i++)
        v[i] *= factor;
    return norm;
}

/* Block Gram-Schmidt for the group of V that starts at `first`. It runs twice, since the first
 * round cancels most digits. A plane that cancels in the second round too becomes zero. */
static void orthonormalise(TileSvd *svd, size_t first) {
    Plane *group = svd->V + first;
    for (int round = 0; round < 2; round++) {
        float overlaps[ROW_GROUP * TILE_VALUES];
        svd->kernels.inner_products(svd->V[0], first, group[0], ROW_GROUP, overlaps, ROW_GROUP);
        for (size_t i = 0; i < first * ROW_GROUP; i++)
            overlaps[i] = -overlaps[i];
        svd->kernels.add_product((Coefficients){overlaps, 1, ROW_GROUP}, svd->V[0], first, group[0],
                                 ROW_GROUP);
        for (size_t k = 0; k < ROW_GROUP; k++) {
            for (size_t j = 0; j < k; j++)
                add_scaled(group[k], -inner_product(group[k], group[j], TILE_VALUES), group[j],
                           TILE_VALUES);
            if (normalise(group[k], TILE_VALUES) < 0.5f && round == 1)
                memset(group[k], 0, sizeof(Plane));
        }
    }
}

/* Takes the strongest mixes out of mix k, since their part of C A would drown the rest in rounding,
 * and gives it length 1. Neither changes the span of the mixes from `first` on. */
static void condition_mix(TileSvd *svd, size_t first, size_t k) {
    enum { STRONGEST = 16 };
    float *c = svd_mix(svd, k);
    for (size_t j = first; j < min_size(k, first + STRONGEST); j++)
        add_scaled(c, -inner_product(c, svd_mix(svd, j), svd->stride), svd_mix(svd, j),
                   svd->stride);
    normalise(c, svd->stride);
}

/* One step for the components from `first` on: V = orthonormalised C A, then C = V A'. */
static void iterate(TileSvd *svd, size_t first) {
    const size_t count = svd->count - first;
    for (size_t k = first; k < svd->count; k++)
        condition_mix(svd, first, k);
    memset(svd->V + first, 0, count * sizeof(Plane));
    svd->kernels.add_product((Coefficients){svd_mix(svd, first), svd->stride, 1}, svd->A[0],
                             svd->rows, svd->V[first], count);
    for (size_t k = first; k < svd->count; k += ROW_GROUP)
        orthonormalise(svd, k);
    svd->kernels.inner_products(svd->V[first], count, svd->A[0], round_up(svd->rows, ROW_GROUP),
                                svd_mix(svd, first), svd->stride);
}

/* Adds components up to `count`, whose mixes are random but always the same. */
static void add_random(TileSvd *svd, size_t count) {
    for (; svd->count < count; svd->count++) {
        float *mix = svd_mix(svd, svd->count);
        for (uint32_t r = 0; r < svd->stride; r++) {
            uint32_t bits = (r + 1 + ((uint32_t)svd->count << 16)) * 0x9E3779B9u;
            bits = (bits ^ bits >> 15) * 0x85EBCA6Bu;
            bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
            mix[r] = r < svd->rows ? (float)(int32_t)bits * 0x1p-31f : 0;
        }
    }
}

static size_t count_strong(const TileSvd *svd) {
    size_t strong = 0;
    for (size_t k = 0; k < svd->count; k++)
        strong += gain_of(svd, k) > 1;
    return strong;
}

static void swap_floats(float *restrict a, float *restrict b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

static void sort_by_gain(TileSvd *svd) {
    float gains[TILE_VALUES];
    for (size_t k = 0; k < svd->count; k++)
        gains[k] = gain_of(svd, k);
    for (size_t k = 0; k < svd->count; k++) {
        size_t best = k;
        for (size_t j = k + 1; j < svd->count; j++)
            best = gains[j] > gains[best] ? j : best;
        if (best == k)
            continue;
        gains[best] = gains[k];
        swap_floats(svd->V[k], svd->V[best], TILE_VALUES);
        swap_floats(svd_mix(svd, k), svd_mix(svd, best), svd->stride);
    }
}

HOT_LOOP(size_t, refine, (TileSvd * svd), svd) {
    const size_t most =
        round_up(min_size(min_size(svd->rows, svd->capacity), TILE_VALUES), ROW_GROUP);
    add_random(svd, round_up(svd->count, ROW_GROUP));
    iterate(svd, 0);
    while (svd->count < most && count_strong(svd) + LEAST_SPARES > svd->count) {
        const size_t first = svd->count;
        add_random(svd, min_size(round_up(first + first / 6 + 1, ROW_GROUP), most));
        iterate(svd, first);
        iterate(svd, first);
    }
    sort_by_gain(svd);
    return min_size(count_strong(svd), min_size(svd->rows, svd->capacity));
}

size_t svd_refine(TileSvd *svd) { return refine(svd); }
