/* Finds the camera's curve, and each frame's gain and room light, from a survey. */
#pragma once

#include "acquire/survey.h"

/* A change of the gain's logarithm that is too large for flicker. */
static const float EXPOSURE_SHIFT = 0.15f;

bool calibrate(Context *ctx, Survey *survey);

/* Sets the survey's black, flood and white, from its tone, gains and rooms. */
bool update_flats(Context *ctx, Survey *survey);

bool has_room_light(const Survey *survey);

/* The room light of a further picture, of a slide that leaves much of the scene dark. */
bool find_room(Context *ctx, const Survey *survey, const Image *picture, float *room);

/* The variance of a pixel's brightness, from one picture to the next, is base + slope * its value.
 */
typedef struct {
    float base, slope, least;
    float channel_ratio; /* A channel's variance over that: 3 if they are independent, 1 if grey. */
} Noise;

static inline float noise_variance(const Noise *noise, float value) {
    return max_f(noise->base + noise->slope * value, noise->least);
}

/* From the repeats of the black and the white frames, or from pairs of slides. Else it is 0. */
Noise measure_noise(const Survey *survey);
