/* A capture in small: a few thousand pixels of each picture, and what is known of its slide.
 * Calibration and the checks work on this.
 *
 * A picture is tone(gain * T p + (1 + room) * black). Light adds up, so where some slides sum to a
 * multiple of white, their pictures must too. That is what measures the tone, gains and rooms. */
#pragma once

#include "acquire/tone.h"
#include "image/image.h"

typedef struct {
    float coverage;   /* The share of the projector that the slide lights. 1 only if white. */
    bool is_disjoint; /* It and the slide before light no pixel in common. */
    bool is_copy;     /* The picture is exactly the one before, though the slide is not. */
    float gain, room;
} Exposure;

/* Frames in a row whose slides sum to `whites` times white. */
typedef struct {
    size_t first, count;
    uint32_t whites;
} Group;

/* Declare it SCOPED(survey_free). */
typedef struct {
    Size size;        /* The surveyed pixels form a small picture. */
    uint32_t *pixels; /* Where each is in the camera. */
    LIST(Rgb) values; /* [frame][pixel], as photographed. */
    LIST(Exposure) frames;
    LIST(Group) groups;

    /* The slides so far. */
    size_t slide_pixels, group_start;
    uint16_t *sums;
    uint8_t *last_slide;
    uint64_t last_hash;

    /* Calibration fills these, and the frames' gains and rooms. */
    Tone tone;
    Rgb *black, *flood;
    uint8_t *saturated;
    float white;
    float flicker, room_flicker; /* The standard deviations of the gains and of the rooms. */
} Survey;

bool survey_new(Context *ctx, Size camera, size_t slide_pixels, size_t frames, Survey *survey);
void survey_free(Survey *survey);

bool survey_add(Context *ctx, Survey *survey, const uint8_t *slide, const Image *picture);

static inline size_t survey_count(const Survey *survey) { return pixel_count(survey->size); }

static inline const Rgb *survey_frame(const Survey *survey, size_t frame) {
    return survey->values.items + frame * survey_count(survey);
}

/* Room for some small pictures, for free(). */
static inline Rgb *survey_pictures(Context *ctx, const Survey *survey, size_t count) {
    return allocate(ctx, count * survey_count(survey), sizeof(Rgb));
}

/* A picture's surveyed pixels. */
void survey_pick(const Survey *survey, const Image *picture, Rgb *values);

/* T p, from a picture's value. */
static inline Rgb calibrated(const Tone *tone, const Exposure *exposure, Rgb value, Rgb black) {
    return (tone_undo_rgb(tone, value) - (1 + exposure->room) * black) / exposure->gain;
}

static inline Rgb survey_light(const Survey *survey, size_t frame, size_t pixel) {
    return calibrated(&survey->tone, &survey->frames.items[frame],
                      survey_frame(survey, frame)[pixel], survey->black[pixel]);
}

/* The floodlit picture, as a group's frames add up to it. */
void survey_sum(const Survey *survey, const Group *group, Rgb *flood);

/* The pixel gets enough light to be judged by, and never saturates. */
static inline bool is_well_lit(const Survey *survey, size_t pixel) {
    return !survey->saturated[pixel] && sum3(survey->flood[pixel]) > 3 * 0.2f * survey->white;
}

float survey_mean(const Survey *survey, const Rgb *values);

static inline float brightness(Rgb colour) { return sum3(colour) * (1.0f / 3); }
static inline float brightness_at(const Image *image, size_t pixel) {
    return brightness(image_rgb(image, pixel));
}
