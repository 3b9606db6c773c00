/* Picking one of many items in proportion to its weight. */
#pragma once

#include "base/math/lanes_math.h"

/* Turns `count` weights, from cdf[1] on, into their running share of the total. cdf[0] becomes 0.
 * Returns the total. */
static inline double make_cdf(float *cdf, size_t count) {
    double total = 0, so_far = 0;
    for (size_t i = 1; i <= count; i++)
        total += cdf[i];
    cdf[0] = 0;
    for (size_t i = 1; i <= count; i++) {
        so_far += cdf[i];
        cdf[i] = total > 0 ? (float)(so_far / total) : 1;
    }
    return total;
}

/* The item that `*u` falls on, which is from `first` to `last`. `*u` is stretched to be uniform
 * again. */
INLINE Int pick_between(const float *cdf, Int first, Int last, Float *u) {
    while (any(first < last)) {
        const Int middle = (first + last + 1) >> 1;
        const Mask beyond = gather(cdf, middle) <= *u;
        first = select_int(beyond, middle, first);
        last = select_int(beyond, last, middle - 1);
    }
    const Float below = gather(cdf, first);
    *u = at_most((*u - below) / (gather(cdf + 1, first) - below), BELOW_ONE);
    return first;
}

INLINE Int pick(const float *cdf, size_t count, Float *u) {
    return pick_between(cdf, NO_LANES, NO_LANES + (int32_t)count - 1, u);
}

/* A guide table shortens that search. It has the item at each of its equal steps of u, and at 1. */
enum { GUIDE_STEPS = 512, GUIDE_SIZE = GUIDE_STEPS + 1 };

static inline void make_guide(const float *cdf, size_t count, float guide[GUIDE_SIZE]) {
    for (size_t step = 0, item = 0; step <= GUIDE_STEPS; step++) {
        while (item + 1 < count && cdf[item + 1] <= (float)step / GUIDE_STEPS)
            item++;
        guide[step] = (float)item;
    }
}

/* Each lane picks in its own row of `count` items. Rows' CDFs and guides lie end to end. */
INLINE Int pick_guided(const float *cdfs, const float *guides, Int row, size_t count, Float *u) {
    const Int step = row * GUIDE_SIZE + to_int(*u * GUIDE_STEPS),
              start = row * (int32_t)(count + 1);
    return pick_between(cdfs, start + to_int(gather(guides, step)),
                        start + to_int(gather(guides + 1, step)), u) -
           start;
}
