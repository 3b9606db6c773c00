/* A capture in small: a few thousand pixels of each picture, and what is known of its slide.
 * Calibration and the checks work on this.
 *
 * A picture is tone(gain * T p + (1 + ambient_gain) * black). Light adds up, so where some slides
 * sum to a multiple of white, their pictures must too. That is what measures the tone, gains and
 * ambient gains. */
#pragma once

#include "base/math/vector.h"
#include "image/image.h"

/* The inverse of a camera's tone curve: from a picture's values to linear light. */

enum { TONE_KNOTS = 16 };

/* light = value * (1 + correction), where the correction is piecewise linear between some knots.
 * Zeroed, it changes nothing. */
typedef struct {
    float top;
    float corrections[TONE_KNOTS];
    float strength; /* Its largest change, as a fraction of white. */
} Tone;

/* A value's place among the knots, from 0 to just below the last. They are closest where a camera's
 * curve bends most: at its toe and its shoulder. */
static inline float tone_place(const Tone *tone, float value) {
    const float u = clamp_f(value / tone->top, 0, 0.99999f);
    return (2 * sqrtf(u) + u * u * u) / 3 * (TONE_KNOTS - 1);
}

static inline float tone_gain(const Tone *tone, float place) {
    const int knot = (int)place;
    const float below = tone->corrections[knot], above = tone->corrections[knot + 1];
    return 1 + below + (above - below) * (place - (float)knot);
}

static inline float tone_undo(const Tone *tone, float value) {
    return tone->strength == 0 ? value : value * tone_gain(tone, tone_place(tone, value));
}

static inline Rgb tone_undo_rgb(const Tone *tone, Rgb value) {
    return (Rgb){tone_undo(tone, value[0]), tone_undo(tone, value[1]), tone_undo(tone, value[2])};
}

typedef struct {
    float coverage;   /* The share of the projector that the slide lights. 1 only if white. */
    bool is_disjoint; /* It and the slide before light no pixel in common. */
    bool is_copy;     /* The picture is exactly the one before, though the slide is not. */
    float gain, ambient_gain;
} Exposure;

/* Frames in a row whose slides sum to `whites` times white. */
typedef struct {
    size_t first, count;
    uint32_t whites;
} Group;

/* Declare it SCOPED(sample_grid_free). */
typedef struct {
    Size size;        /* The sampled pixels form a small picture. */
    uint32_t *pixels; /* Where each is in the camera. */
    LIST(Rgb) values; /* [frame][pixel], as photographed. */
    LIST(Exposure) frames;
    LIST(Group) groups;

    /* The slides so far. */
    size_t slide_pixels, group_start;
    uint16_t *sums;
    uint8_t *last_slide;
    uint64_t last_hash;

    /* Calibration fills these, and the frames' gains and ambient gains. */
    Tone tone;
    Rgb *black, *flood;
    uint8_t *saturated;
    float white;
    float flicker,
        ambient_flicker; /* The standard deviations of the gains and of the ambient gains. */
} SampleGrid;

bool sample_grid_new(Context *ctx, Size camera, size_t slide_pixels, size_t frames,
                     SampleGrid *samples);
void sample_grid_free(SampleGrid *samples);

bool sample_grid_add(Context *ctx, SampleGrid *samples, const uint8_t *slide, const Image *picture);

static inline size_t sample_count(const SampleGrid *samples) { return pixel_count(samples->size); }

static inline const Rgb *sampled_frame(const SampleGrid *samples, size_t frame) {
    return samples->values.items + frame * sample_count(samples);
}

/* Room for some small pictures, for free(). */
static inline Rgb *sampled_pictures(Context *ctx, const SampleGrid *samples, size_t count) {
    return allocate(ctx, count * sample_count(samples), sizeof(Rgb));
}

/* A picture's sampled pixels. */
void pick_samples(const SampleGrid *samples, const Image *picture, Rgb *values);

/* T p, from a picture's value. */
static inline Rgb calibrated(const Tone *tone, const Exposure *exposure, Rgb value, Rgb black) {
    return (tone_undo_rgb(tone, value) - (1 + exposure->ambient_gain) * black) / exposure->gain;
}

static inline Rgb sampled_light(const SampleGrid *samples, size_t frame, size_t pixel) {
    return calibrated(&samples->tone, &samples->frames.items[frame],
                      sampled_frame(samples, frame)[pixel], samples->black[pixel]);
}

/* The frame is a slide or its inverse, whose sum has shown their gains. */
bool is_paired(const SampleGrid *samples, size_t frame);

/* The floodlit picture, as a group's frames add up to it. */
void sampled_sum(const SampleGrid *samples, const Group *group, Rgb *flood);

/* A share of white. More gives fewer pixels to judge by, and less gives noisier ones. */
static const float WELL_LIT = 0.2f;

/* The pixel gets enough light to be judged by, and never saturates. */
static inline bool is_well_lit(const SampleGrid *samples, size_t pixel) {
    return !samples->saturated[pixel] &&
           sum3(samples->flood[pixel]) > 3 * WELL_LIT * samples->white;
}

float sampled_mean(const SampleGrid *samples, const Rgb *values);

static inline float brightness(Rgb colour) { return sum3(colour) * (1.0f / 3); }
static inline float brightness_at(const Image *image, size_t pixel) {
    return brightness(image_rgb(image, pixel));
}
