#include "acquire/survey.h"

#include "acquire/grid.h"
#include "base/hash.h"
#include "base/hot_loop.h"

#include <xxhash.h>

enum { MOST_PIXELS = 128 * 128, MOST_VALUES = 5000000 };

bool survey_new(Context *ctx, Size camera, size_t slide_pixels, size_t frames, Survey *survey) {
    const Grid grid =
        grid_of_at_most(camera, (uint32_t)min_size(MOST_PIXELS, MOST_VALUES / frames + 1));
    const size_t count = grid_count(&grid);
    *survey = (Survey){.size = grid.squares,
                       .pixels = allocate(ctx, count, sizeof(uint32_t)),
                       .slide_pixels = slide_pixels,
                       .sums = allocate(ctx, slide_pixels, sizeof(uint16_t)),
                       .last_slide = allocate(ctx, slide_pixels, 1),
                       .black = allocate(ctx, count, sizeof(Rgb)),
                       .flood = allocate(ctx, count, sizeof(Rgb)),
                       .saturated = allocate(ctx, count, 1)};
    /* One from each square, at random, so that they do not beat with a slide. */
    for (size_t k = 0; survey->pixels && k < count; k++) {
        const uint64_t bits = mix_bits(k + 1);
        const size_t x = k % grid.squares.width * grid.step + (uint32_t)bits % grid.step,
                     y = k / grid.squares.width * grid.step + (bits >> 32) % grid.step;
        survey->pixels[k] = (uint32_t)(min_size(y, camera.height - 1) * camera.width +
                                       min_size(x, camera.width - 1));
    }
    return survey->pixels && survey->sums && survey->last_slide && survey->black && survey->flood &&
           survey->saturated;
}

void survey_free(Survey *survey) {
    free(survey->pixels);
    free(survey->values.items);
    free(survey->frames.items);
    free(survey->groups.items);
    free(survey->sums);
    free(survey->last_slide);
    free(survey->black);
    free(survey->flood);
    free(survey->saturated);
}

typedef struct {
    uint32_t lit;
    uint8_t overlap, changed;
    uint16_t uneven;
} SlideFacts;

HOT_LOOP static SlideFacts add_slide(const uint8_t *slide, const uint8_t *last, uint16_t *sums,
                                     size_t count) {
    const uint16_t first = sums[0] + slide[0];
    uint32_t lit = 0;
    uint8_t overlap = 0, changed = 0;
    uint16_t uneven = 0;
#pragma omp simd reduction(+ : lit) reduction(| : overlap, changed, uneven)
    for (size_t i = 0; i < count; i++) {
        sums[i] += slide[i];
        lit += slide[i] != 0;
        overlap |= (slide[i] != 0) & (last[i] != 0);
        changed |= slide[i] ^ last[i];
        uneven |= sums[i] ^ first;
    }
    return (SlideFacts){lit, overlap, changed, uneven};
}

bool survey_add(Context *ctx, Survey *survey, const uint8_t *slide, const Image *picture) {
    const size_t index = survey->frames.count, pixels = survey->slide_pixels;
    const SlideFacts facts = add_slide(slide, survey->last_slide, survey->sums, pixels);
    const uint64_t hash =
        XXH3_64bits(picture->pixels, pixel_count(picture->size) * sizeof(float[3]));
    const bool is_flat = memcmp(slide, slide + 1, pixels - 1) == 0;
    const Exposure frame = {is_flat ? (float)slide[0]
                                    : min_f((float)facts.lit / (float)pixels, 0.999f),
                            !facts.overlap, facts.changed && hash == survey->last_hash, .gain = 1};
    memcpy(survey->last_slide, slide, pixels);
    survey->last_hash = hash;

    /* A slide that is all white or all black starts afresh. */
    if (is_flat || !facts.uneven) {
        const Group group = is_flat ? (Group){index, 1, slide[0] == 1}
                                    : (Group){survey->group_start, index + 1 - survey->group_start,
                                              survey->sums[0]};
        if (group.whites > 0 && !LIST_PUSH(ctx, &survey->groups, group))
            return false;
        memset(survey->sums, 0, pixels * sizeof(uint16_t));
        survey->group_start = index + 1;
    }
    for (size_t k = 0; k < survey_count(survey); k++)
        if (!LIST_PUSH(ctx, &survey->values, image_rgb(picture, survey->pixels[k])))
            return false;
    return LIST_PUSH(ctx, &survey->frames, frame);
}

void survey_pick(const Survey *survey, const Image *picture, Rgb *values) {
    for (size_t k = 0; k < survey_count(survey); k++)
        values[k] = image_rgb(picture, survey->pixels[k]);
}

void survey_sum(const Survey *survey, const Group *group, Rgb *flood) {
    memset(flood, 0, survey_count(survey) * sizeof(Rgb));
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        for (size_t k = 0; k < survey_count(survey); k++)
            flood[k] += survey_light(survey, frame, k) / (float)group->whites;
}

float survey_mean(const Survey *survey, const Rgb *values) {
    double sum = 0;
    for (size_t k = 0; k < survey_count(survey); k++)
        sum += brightness(values[k]);
    return (float)(sum / (double)survey_count(survey));
}
