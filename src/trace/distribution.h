/* Picking one of many items in proportion to its weight. */
#pragma once

#include "trace/sampler.h"

/* Turns weights into their running share of the total, in place. Returns the total. */
static inline double accumulate_shares(float *weights, size_t count) {
    double total = 0, so_far = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++) {
        so_far += weights[i];
        weights[i] = total > 0 ? (float)(so_far / total) : 1;
    }
    return total;
}

static inline float share_of(const float *shares, size_t i) {
    return shares[i] - (i ? shares[i - 1] : 0);
}

/* The item that `*u` falls on. `*u` is stretched to be uniform again. */
static inline size_t pick_by_share(const float *shares, size_t count, float *u) {
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += shares[first + count / 2 - 1] <= *u ? count / 2 : 0;
    *u = min_f((*u - (first ? shares[first - 1] : 0)) / share_of(shares, first), BELOW_ONE);
    return first;
}
