#include "transport/compress/tile_svd.h"

#include "base/math/isa.h"

/* Runs a statement with the offset of each of a row's planes. */
#define FOR_SEGMENTS(s, svd)                                                                       \
    for (size_t s = 0; (s) < (svd)->segments * (svd)->pitch; (s) += (svd)->pitch)

/* C is followed by room for one segment's part of it. */
bool svd_of_segments(Context *ctx, size_t rows, size_t segments, size_t capacity, TileSvd *svd) {
    const size_t stride = round_up(rows, VALUE_GROUP), room = round_up(capacity, ROW_GROUP);
    *svd =
        (TileSvd){best_kernels(),
                  rows,
                  stride,
                  .capacity = capacity,
                  segments,
                  stride + room,
                  allocate_lines(ctx, segments * (stride + room) * sizeof(Plane)),
                  .C = allocate_lines(ctx, min_size(segments, 2) * room * stride * sizeof(float))};
    if (!svd->A || !svd->C)
        return false;
    svd->V = svd->A + stride;
    FOR_SEGMENTS (s, svd)
        memset(svd->A + s + rows, 0, (stride - rows) * sizeof(Plane));
    return true;
}

void svd_free(TileSvd *svd) {
    free(svd->A);
    free(svd->C);
}

static float gain_of(const TileSvd *svd, size_t k) {
    return inner_product(svd_mix(svd, k), svd_mix(svd, k), svd->stride);
}

static void scale(float *v, size_t count, float factor) {
    for (size_t i = 0; i < count; i++)
        v[i] *= factor;
}

static float overlap(const TileSvd *svd, const Plane *a, const Plane *b) {
    float sum = 0;
    FOR_SEGMENTS (s, svd)
        sum += inner_product(a[s], b[s], TILE_VALUES);
    return sum;
}

/* products[i * stride + j] = a[i] . b[j]. `part` is scratch of the same size. */
static void overlaps_of(const TileSvd *svd, const Plane *a, size_t a_rows, const Plane *b,
                        size_t b_rows, float *products, size_t stride, float *part) {
    FOR_SEGMENTS (s, svd) {
        svd->kernels.inner_products(a[s], a_rows, b[s], b_rows, s == 0 ? products : part, stride);
        for (size_t i = 0; s > 0 && i < a_rows; i++)
            add_scaled(products + i * stride, 1, part + i * stride, b_rows);
    }
}

/* Block Gram-Schmidt for the group of V that starts at `first`. It runs twice, since the first
 * round cancels most digits. A plane that cancels in the second round too becomes zero. */
static void orthonormalise(TileSvd *svd, size_t first) {
    Plane *group = svd->V + first;
    for (int round = 0; round < 2; round++) {
        float overlaps[ROW_GROUP * TILE_VALUES], part[ROW_GROUP * TILE_VALUES];
        overlaps_of(svd, svd->V, first, group, ROW_GROUP, overlaps, ROW_GROUP, part);
        scale(overlaps, first * ROW_GROUP, -1);
        FOR_SEGMENTS (s, svd)
            svd->kernels.add_product((Coefficients){overlaps, 1, ROW_GROUP}, svd->V[s], first,
                                     group[s], ROW_GROUP);
        for (size_t k = 0; k < ROW_GROUP; k++) {
            for (size_t j = 0; j < k; j++) {
                const float shared = overlap(svd, group + k, group + j);
                FOR_SEGMENTS (s, svd)
                    add_scaled(group[s + k], -shared, group[s + j], TILE_VALUES);
            }
            const float norm = sqrtf(overlap(svd, group + k, group + k));
            FOR_SEGMENTS (s, svd)
                scale(group[s + k], TILE_VALUES, norm > (round == 0 ? 0 : 0.5f) ? 1 / norm : 0);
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
    const float norm = sqrtf(gain_of(svd, k));
    scale(c, svd->stride, norm > 0 ? 1 / norm : 0);
}

/* One step for the components from `first` on: V = orthonormalised C A, then C = V A'. */
static void iterate(TileSvd *svd, size_t first) {
    const size_t count = svd->count - first;
    for (size_t k = first; k < svd->count; k++)
        condition_mix(svd, first, k);
    FOR_SEGMENTS (s, svd) {
        memset(svd->V + s + first, 0, count * sizeof(Plane));
        svd->kernels.add_product((Coefficients){svd_mix(svd, first), svd->stride, 1}, svd->A[s],
                                 svd->rows, svd->V[s + first], count);
    }
    for (size_t k = first; k < svd->count; k += ROW_GROUP)
        orthonormalise(svd, k);
    overlaps_of(svd, svd->V + first, count, svd->A, round_up(svd->rows, ROW_GROUP),
                svd_mix(svd, first), svd->stride, svd_mix(svd, round_up(svd->capacity, ROW_GROUP)));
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
        FOR_SEGMENTS (s, svd)
            swap_floats(svd->V[s + k], svd->V[s + best], TILE_VALUES);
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
