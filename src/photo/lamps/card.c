/* A plain, flat card shows each lamp's strength, colour and beam, and the lens's vignetting. */
#include "photo/lamps/lamps.h"

/* A lamp that is lower than this sine hardly lights the card, and is left as it is. */
static const float LOWEST = 0.03f;

static Vec2 place_of(const Image *card, size_t pixel) {
    return place_of_pixel(card->size, (int)(pixel % card->size.width),
                          (int)(pixel / card->size.width));
}

/* Under a lamp of strength 1. */
static float irradiance_at(Field field, float closeness, Vec3 direction, Vec2 place) {
    const Vec2 point = field_point(field, place);
    const float distance = length(direction - closeness * (Vec3){point.x, point.y});
    return direction[Z] / (distance * distance * distance);
}

static bool shows_its_lamp(const Image *card, const SampledPhotograph *photograph) {
    bool is_lit = photograph->direction[Z] > LOWEST;
    for (size_t k = 0; k < pixel_count(card->size); k++)
        is_lit &= -largest(-image_rgb(card, k)) > 0;
    return is_lit;
}

/* Opposite pixels have the same vignetting, so their ratio has only the falloff. */
static double falloff_error(Image *const *cards, const LampSamples *samples, float closeness) {
    double error = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const Image *card = cards[i];
        const Vec3 l = samples->photographs[i].direction;
        const size_t last = pixel_count(card->size) - 1;
        const bool is_lit = shows_its_lamp(card, &samples->photographs[i]);
        for (size_t k = 0; is_lit && k < last / 2; k += 7)
            error +=
                square(logf(sum3(image_rgb(card, k)) / sum3(image_rgb(card, last - k)) *
                            irradiance_at(samples->field, closeness, l, place_of(card, last - k)) /
                            irradiance_at(samples->field, closeness, l, place_of(card, k))));
    }
    return error;
}

static float find_closeness(Image *const *cards, const LampSamples *samples) {
    float low = 0, high = 1.1f;
    for (int round = 0; round < 20; round++) {
        const float third = (high - low) / 3;
        if (falloff_error(cards, samples, low + third) <=
            falloff_error(cards, samples, high - third))
            high -= third;
        else
            low += third;
    }
    return low < 0.025f ? 0 : (low + high) / 2;
}

void beams_from_card(Image *const *cards, const LampSamples *samples, bool finds_distance,
                     float *closeness) {
    if (finds_distance)
        *closeness = find_closeness(cards, samples);
    double sums[3] = {0}, count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const bool is_lit = shows_its_lamp(cards[i], &samples->photographs[i]);
        for (size_t k = 0; k < pixel_count(cards[i]->size); k++) {
            float *beam = image_pixel(cards[i], k);
            const float due =
                irradiance_at(samples->field, *closeness, samples->photographs[i].direction,
                              place_of(cards[i], k));
            store3(beam, is_lit ? load3(beam) / due : BLACK);
            for (size_t c = 0; is_lit && c < 3; c++)
                sums[c] += logf(beam[c]);
            count += is_lit;
        }
    }

    /* The card's own colour is not the lamps'. */
    for (size_t i = 0; i < samples->count; i++)
        for (size_t k = 0; k < 3 * pixel_count(cards[i]->size); k++) {
            float *beam = &cards[i]->pixels[k];
            *beam = *beam > 0 ? *beam / (float)exp(sums[k % 3] / count) : 1;
        }
}
