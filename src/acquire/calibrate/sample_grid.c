#include "acquire/calibrate/sample_grid.h"

#include "acquire/calibrate/grid.h"
#include "base/math/hash.h"
#include "base/math/isa.h"

#include <xxhash.h>

enum { MOST_PIXELS = 128 * 128, MOST_VALUES = 5000000 };

bool sample_grid_new(Context *ctx, Size camera, size_t slide_pixels, size_t frames,
                     SampleGrid *samples) {
    const Grid grid =
        grid_of_at_most(camera, (uint32_t)min_size(MOST_PIXELS, MOST_VALUES / frames + 1));
    const size_t count = grid_count(&grid);
    *samples = (SampleGrid){.size = grid.squares,
                            .pixels = allocate(ctx, count, sizeof(uint32_t)),
                            .slide_pixels = slide_pixels,
                            .sums = allocate(ctx, slide_pixels, sizeof(uint16_t)),
                            .last_slide = allocate(ctx, slide_pixels, 1),
                            .black = allocate(ctx, count, sizeof(Rgb)),
                            .flood = allocate(ctx, count, sizeof(Rgb)),
                            .saturated = allocate(ctx, count, 1)};
    /* One from each square, at random, so that they do not beat with a slide. */
    for (size_t k = 0; samples->pixels && k < count; k++) {
        const uint64_t bits = mix_bits(k + 1);
        const size_t x = k % grid.squares.width * grid.step + (uint32_t)bits % grid.step,
                     y = k / grid.squares.width * grid.step + (bits >> 32) % grid.step;
        samples->pixels[k] = (uint32_t)(min_size(y, camera.height - 1) * camera.width +
                                        min_size(x, camera.width - 1));
    }
    return samples->pixels && samples->sums && samples->last_slide && samples->black &&
           samples->flood && samples->saturated;
}

void sample_grid_free(SampleGrid *samples) {
    free(samples->pixels);
    free(samples->values.items);
    free(samples->frames.items);
    free(samples->groups.items);
    free(samples->sums);
    free(samples->last_slide);
    free(samples->black);
    free(samples->flood);
    free(samples->saturated);
}

typedef struct {
    uint32_t lit;
    uint8_t overlap, changed, bits;
    uint16_t uneven;
} SlideFacts;

HOT_LOOP(SlideFacts, add_slide,
         (const uint8_t *slide, const uint8_t *last, uint16_t *sums, size_t count), slide, last,
         sums, count) {
    const uint16_t first = sums[0] + slide[0];
    uint32_t lit = 0;
    uint8_t overlap = 0, changed = 0, bits = 0;
    uint16_t uneven = 0;
#pragma omp simd reduction(+ : lit) reduction(| : overlap, changed, bits, uneven)
    for (size_t i = 0; i < count; i++) {
        sums[i] += slide[i];
        lit += slide[i] != 0;
        overlap |= (slide[i] != 0) & (last[i] != 0);
        changed |= slide[i] ^ last[i];
        bits |= slide[i];
        uneven |= sums[i] ^ first;
    }
    return (SlideFacts){lit, overlap, changed, bits, uneven};
}

bool sample_grid_add(Context *ctx, SampleGrid *samples, const uint8_t *slide,
                     const Image *picture) {
    const size_t index = samples->frames.count, pixels = samples->slide_pixels;
    const SlideFacts facts = add_slide(slide, samples->last_slide, samples->sums, pixels);
    const uint64_t hash =
        XXH3_64bits(picture->pixels, pixel_count(picture->size) * sizeof(float[3]));
    const bool has_greys = facts.bits > 1,
               is_flat = !has_greys && memcmp(slide, slide + 1, pixels - 1) == 0;
    const Exposure frame = {is_flat ? (float)slide[0]
                                    : min_f((float)facts.lit / (float)pixels, 0.999f),
                            !facts.overlap, facts.changed && hash == samples->last_hash, .gain = 1};
    memcpy(samples->last_slide, slide, pixels);
    samples->last_hash = hash;

    /* A slide that is all white, all black or partly grey starts afresh. */
    if (is_flat || has_greys || !facts.uneven) {
        const Group group =
            is_flat || has_greys
                ? (Group){index, 1, is_flat && slide[0] == 1}
                : (Group){samples->group_start, index + 1 - samples->group_start, samples->sums[0]};
        if (group.whites > 0 && !LIST_PUSH(ctx, &samples->groups, group))
            return false;
        memset(samples->sums, 0, pixels * sizeof(uint16_t));
        samples->group_start = index + 1;
    }
    for (size_t k = 0; k < sample_count(samples); k++)
        if (!LIST_PUSH(ctx, &samples->values, image_rgb(picture, samples->pixels[k])))
            return false;
    return LIST_PUSH(ctx, &samples->frames, frame);
}

void pick_samples(const SampleGrid *samples, const Image *picture, Rgb *values) {
    for (size_t k = 0; k < sample_count(samples); k++)
        values[k] = image_rgb(picture, samples->pixels[k]);
}

bool is_paired(const SampleGrid *samples, size_t frame) {
    for (const Group *group = samples->groups.items;
         group < samples->groups.items + samples->groups.count; group++)
        if (group->count == 2 && group->first <= frame && frame < group->first + 2)
            return true;
    return false;
}

void sampled_sum(const SampleGrid *samples, const Group *group, Rgb *flood) {
    memset(flood, 0, sample_count(samples) * sizeof(Rgb));
    for (size_t frame = group->first; frame < group->first + group->count; frame++)
        for (size_t k = 0; k < sample_count(samples); k++)
            flood[k] += sampled_light(samples, frame, k) / (float)group->whites;
}

float sampled_mean(const SampleGrid *samples, const Rgb *values) {
    double sum = 0;
    for (size_t k = 0; k < sample_count(samples); k++)
        sum += brightness(values[k]);
    return (float)(sum / (double)sample_count(samples));
}
