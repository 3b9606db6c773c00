/* Pearson's chi-square test of a way to sample directions, against the density that it claims. */
#pragma once

#include "support/unit.h"
#include "trace/bsdf/warp.h"

typedef struct {
    const void *subject;
    Mask (*sample)(const void *subject, Point2 u, Vector *direction); /* The lanes that gave one. */
    Float (*pdf)(const void *subject, Vector direction);
} DirectionSampler;

enum { CHI_RINGS = 16, CHI_SECTORS = 24, CHI_BINS = CHI_RINGS * CHI_SECTORS };
enum { CHI_SAMPLES = 1 << 18, CHI_STEPS = 32 };

static inline Point2 random_pair(uint64_t *state) {
    Point2 u;
    for (int k = 0; k < LANES; k++)
        u.x[k] = random_unit(state), u.y[k] = random_unit(state);
    return u;
}

/* Bins are even steps of the angle from +Z, and round it. The last counts samples that failed. */
static inline void count_samples(DirectionSampler sampler, double observed[CHI_BINS + 1]) {
    uint64_t state = 0;
    for (int done = 0; done < CHI_SAMPLES; done += LANES) {
        Vector w;
        const Mask gave = sampler.sample(sampler.subject, random_pair(&state), &w);
        for (int k = 0; k < LANES; k++) {
            if (!gave[k]) {
                observed[CHI_BINS]++;
                continue;
            }
            const float turn = atan2f(w.y[k], w.x[k]) / (2 * PI);
            const int ring = (int)(acosf(clamp_f(w.z[k], -1, 1)) / PI * CHI_RINGS);
            const int sector = (int)((turn < 0 ? turn + 1 : turn) * CHI_SECTORS);
            observed[clamp_i(ring, 0, CHI_RINGS - 1) * CHI_SECTORS + sector % CHI_SECTORS]++;
        }
    }
}

/* The midpoint rule, with CHI_STEPS steps each way in a bin. */
static inline void integrate_pdf(DirectionSampler sampler, double expected[CHI_BINS + 1]) {
    const double step = M_PI / (CHI_RINGS * CHI_STEPS), turn = 1.0 / (CHI_SECTORS * CHI_STEPS);
    expected[CHI_BINS] = CHI_SAMPLES;
    for (int row = 0; row < CHI_RINGS * CHI_STEPS; row++)
        for (int column = 0; column < CHI_SECTORS * CHI_STEPS; column += LANES) {
            const double theta = (row + 0.5) * step;
            const Float around = (to_float((Int)lane_numbers() + column) + 0.5f) * (float)turn;
            const Float pdf =
                sampler.pdf(sampler.subject,
                            spherical(splat((float)sin(theta)), splat((float)cos(theta)), around));
            const double count = sum_lanes4(pdf, ZERO, ZERO, ZERO)[0] * sin(theta) * step * 2 *
                                 M_PI * turn * CHI_SAMPLES;
            expected[row / CHI_STEPS * CHI_SECTORS + column / CHI_STEPS] += count;
            expected[CHI_BINS] -= count;
        }
}

/* How many standard deviations the statistic lies above its mean (Wilson and Hilferty 1931).
 * A right sampler passes 4.5 once in 300,000 tests. Thin bins are pooled. */
static inline double chi_square_deviations(DirectionSampler sampler) {
    double observed[CHI_BINS + 1] = {0}, expected[CHI_BINS + 1] = {0};
    count_samples(sampler, observed);
    integrate_pdf(sampler, expected);
    double sum = 0, freedom = 0, pooled_observed = 0, pooled_expected = 0;
    for (int bin = 0; bin <= CHI_BINS; bin++) {
        /* The failures' share is a difference, which holds all the error of the integration. */
        const double slack = bin == CHI_BINS ? 2e-4 * CHI_SAMPLES : 0;
        if (expected[bin] < 8 && bin < CHI_BINS) {
            pooled_observed += observed[bin], pooled_expected += expected[bin];
            continue;
        }
        sum += pow(observed[bin] - expected[bin], 2) / (fmax(expected[bin], 0) + slack * slack);
        freedom++;
    }
    sum += pow(pooled_observed - pooled_expected, 2) / (pooled_expected + 1);
    return (cbrt(sum / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
}

#define CHI_LIMIT 4.5
