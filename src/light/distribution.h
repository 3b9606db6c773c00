/* Picking one of many items in proportion to its weight. */
#pragma once

#include "base/sampler.h"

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

/* The item that `*u` falls on, which is among `count` from `first`. `*u` is stretched to be uniform
 * again. */
static inline size_t pick_among(const float *shares, size_t first, size_t count, float *u) {
    for (; count > 1; count -= count / 2)
        first += shares[first + count / 2 - 1] <= *u ? count / 2 : 0;
    *u = min_f((*u - (first ? shares[first - 1] : 0)) / share_of(shares, first), BELOW_ONE);
    return first;
}

/* A guide shortens that search. It has the item at each of GUIDE_STEPS equal steps of u, and at 1.
 */
enum { GUIDE_STEPS = 512 };

typedef struct {
    uint16_t items[GUIDE_STEPS + 1];
} ShareGuide;

static inline void guide_shares(const float *shares, size_t count, ShareGuide *guide) {
    for (size_t step = 0, item = 0; step <= GUIDE_STEPS; step++) {
        while (item + 1 < count && shares[item] <= (float)step / GUIDE_STEPS)
            item++;
        guide->items[step] = (uint16_t)item;
    }
}

static inline size_t pick_guided(const float *shares, const ShareGuide *guide, float *u) {
    const uint16_t *bounds = guide->items + (int)(*u * GUIDE_STEPS);
    return pick_among(shares, bounds[0], bounds[1] - bounds[0] + 1u, u);
}
