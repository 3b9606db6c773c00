/* Where a panorama's dim and bright layers part, from a histogram of its radiance. */
#include "base/math/half.h"
#include "image/panorama/panorama.h"
#include "image/panorama/split.h"

#include <float.h>

/* A float's top bits sort it into four bins for each octave. */
enum { BIN_SHIFT = 21, BINS = 1 << (31 - BIN_SHIFT) };

typedef struct {
    double solid_angles[BINS], energies[BINS];
    double energy, flow[3]; /* The integrals of radiance, and of radiance times direction. */
} Histogram;

static void add_row(const Image *panorama, size_t row, Histogram *histogram) {
    const Size size = panorama->size;
    const double solid_angle = texel_solid_angle(size, row), step = 2 * M_PI / size.width;
    const double theta = M_PI * ((double)row + 0.5) / size.height;
    const double step_cos = cos(step), step_sin = sin(step);
    double x = sin(theta), z = 0, energy = 0;
    for (size_t column = 0; column < size.width; column++) {
        const float L = sum3(panorama_texel(panorama, row * size.width + column));
        const size_t bin = (float_bits(L) >> BIN_SHIFT) % BINS;
        const double E = L * solid_angle, next_x = step_cos * x - step_sin * z;
        histogram->solid_angles[bin] += solid_angle, histogram->energies[bin] += E;
        energy += E, histogram->flow[X] += E * x, histogram->flow[Z] += E * z;
        z = step_sin * x + step_cos * z, x = next_x;
    }
    histogram->energy += energy, histogram->flow[Y] += energy * cos(theta);
}

static double energy_under(const Histogram *histogram, double threshold) {
    double energy = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        energy += fmin(histogram->energies[bin], threshold * histogram->solid_angles[bin]);
    return energy;
}

static Histogram histogram_of(const Image *panorama) {
    Histogram histogram = {0};
    for (size_t row = 0; row < panorama->size.height; row++)
        add_row(panorama, row, &histogram);
    return histogram;
}

float threshold_above_mean(const Image *panorama, float headroom) {
    enum { ROUNDS = 3 }; /* With more, a night's lamps would have no dim layer at all. */
    const Histogram histogram = histogram_of(panorama);
    double threshold = FLT_MAX;
    for (int round = 0; round < ROUNDS; round++)
        threshold = fmin(headroom * energy_under(&histogram, threshold) / (4 * M_PI), FLT_MAX);
    return (float)threshold;
}

float threshold_within(const Image *panorama, DimLimits limits) {
    const Histogram histogram = histogram_of(panorama);

    /* To first order in spherical harmonics. */
    const double flow = hypot(hypot(histogram.flow[X], histogram.flow[Y]), histogram.flow[Z]);
    const double most_irradiance = histogram.energy / 4 + flow / 2;

    double low = 0, high = limits.radiance * histogram.energy / (4 * M_PI);
    for (int round = 0; round < 30; round++) {
        const double middle = (low + high) / 2;
        *(energy_under(&histogram, middle) > limits.energy * most_irradiance ? &high : &low) =
            middle;
    }
    return (float)fmin(high, 1e38);
}
