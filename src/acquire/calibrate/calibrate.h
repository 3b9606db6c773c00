/* Finds the camera's curve, and each frame's gain and room light, from a sample grid. */
#pragma once

#include "acquire/calibrate/sample_grid.h"
#include "base/math/vector.h"

/* A change of the gain's logarithm that is too large for flicker. */
static const float EXPOSURE_SHIFT = 0.15f;

bool calibrate(Context *ctx, SampleGrid *samples);

/* Sets the sample grid's black, flood and white, from its tone, gains and ambient gains. */
bool update_flats(Context *ctx, SampleGrid *samples);

bool has_room_light(const SampleGrid *samples);

/* The room light of a further picture, of a slide that leaves much of the scene dark. */
bool find_ambient_gain(Context *ctx, const SampleGrid *samples, const Image *picture,
                       float *ambient_gain);

/* The variance of a pixel's brightness, from one picture to the next, is base + slope * its value.
 */
typedef struct {
    float base, slope, least;
    float channel_ratio; /* A channel's variance over that: 3 if they are independent, 1 if grey. */
    float bands; /* How much the white frames' gains vary over the picture. That is not noise. */
} Noise;

static inline float noise_variance(const Noise *noise, float value) {
    return max_f(noise->base + noise->slope * value, noise->least);
}

/* From the repeats of the black and the white frames, or from pairs of slides. Else it is 0. */
Noise measure_noise(const SampleGrid *samples);

/* A camera's curve, from the sums that linear light would satisfy. */

/* Sets the sample grid's tone, given its gains and ambient gains. It stays linear unless the
 * evidence is clear. Photographs cannot show the curve's scale, so it keeps the step from the black
 * frame to the white one. */
bool fit_tone(Context *ctx, SampleGrid *samples);

/* For other evidence of the curve. Its corrections may be changed between these two, and the second
 * then scales it as fit_tone() would. */
void open_tone(SampleGrid *samples);
void close_tone(SampleGrid *samples);

/* Robust regression of one small picture on two others. The picture is cut into patches, and each
 * counts by how well it fits. So the fit follows the parts that other light leaves alone. */

typedef struct {
    const Rgb *target;
    const Rgb *basis[2]; /* The second may be NULL. */
    float prior[2];      /* The standard deviation of each coefficient, about 0. */

    /* Both may be NULL. The target may hold any multiple of `nuisance`, in each patch. */
    const Rgb *nuisance;
    const uint8_t *skipped;

    float shyness; /* How much less a patch counts for the light that the fit leaves in it. */
} PatchFit;

typedef struct {
    float value[2], variance[2];
} PatchCoefficients;

bool fit_patches(Context *ctx, const SampleGrid *samples, const PatchFit *fit,
                 PatchCoefficients *result);

/* What varies by less than this is taken as steady. */
static const float STEADY = 0.002f;

typedef struct {
    float value, variance;
} Estimate;

/* The spread of the true values, which is what the estimates' own errors do not account for. It
 * goes by the more exact estimates, and by their median, so that a few wrong ones do not count. */
float true_spread(const Estimate *estimates, size_t count, float *scratch, float *centre);

/* A Wiener filter. */
static inline float shrunk(Estimate estimate, float centre, float spread) {
    return centre + (estimate.value - centre) * square(spread) /
                        (square(spread) + estimate.variance + 1e-20f);
}
