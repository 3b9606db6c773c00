#include "acquire/codes/gray_code.h"

#include "base/math/half.h"

/* A bit is sure if its contrast exceeds this many standard deviations of the noise, and this
 * fraction of the floodlit value. */
static const float SURE_DEVIATIONS = 3, SURE_SHARE = 0.04f;

static size_t bits_shown(GrayCode code, int axis) {
    return code.bits[axis] > code.lowest ? (size_t)(code.bits[axis] - code.lowest) : 0;
}

size_t gray_slide_count(GrayCode code) { return 2 * (bits_shown(code, X) + bits_shown(code, Y)); }

typedef struct {
    int axis, bit;
} Stripes;

static Stripes stripes_of(GrayCode code, size_t pair) {
    const int axis = pair < bits_shown(code, X) ? X : Y;
    return (Stripes){axis,
                     code.bits[axis] - 1 - (int)(axis == X ? pair : pair - bits_shown(code, X))};
}

void gray_draw(GrayCode code, Size projector, size_t index, uint8_t *slide) {
    const Stripes stripes = stripes_of(code, index / 2);
    const uint32_t mask = (1u << code.bits[stripes.axis]) - 1;
    for (uint32_t y = 0; y < projector.height; y++)
        for (uint32_t x = 0; x < projector.width; x++) {
            const uint32_t position = (stripes.axis == X ? x : y) & mask;
            *slide++ = ((position ^ position >> 1) >> stripes.bit ^ index) & 1;
        }
}

/* A slide and its inverse add up to the floodlit picture, so those sums vary only by noise. */
typedef struct {
    float first, last_sum, squares;
} PairSums;

static void note_pair(const Session *session, size_t pair, PairSums *sums, Half *contrasts) {
    const float gain = 1 / session->white;
    for (size_t j = 0; j < pixel_count(session->camera); j++) {
        const float second = brightness_at(session->photo, j) * gain, sum = sums[j].first + second;
        contrasts[j] = float_to_half(sums[j].first - second);
        sums[j].squares += pair > 0 ? square(sum - sums[j].last_sum) / 2 : 0;
        sums[j].last_sum = sum;
    }
}

/* Only one bit of a Gray code changes at a time. So an unsure bit above a sure one means that the
 * pixel is on that bit's edge, where either value is right. */
static Reading read_pixel(GrayCode code, const Half *contrasts, size_t stride, float least) {
    Reading reading = {.unsure = {(uint8_t)code.bits[X], (uint8_t)code.bits[Y]}};
    for (size_t pair = 0; pair < gray_slide_count(code) / 2; pair++) {
        const Stripes stripes = stripes_of(code, pair);
        const float contrast = half_to_float(contrasts[pair * stride]);
        const uint32_t higher = reading.position[stripes.axis] >> (stripes.bit + 1) & 1;
        reading.position[stripes.axis] |= (uint16_t)((higher ^ (contrast > 0)) << stripes.bit);
        if (fabsf(contrast) > least)
            reading.unsure[stripes.axis] = (uint8_t)stripes.bit;
    }
    return reading;
}

/* The most noise, in the dark and again at white, that the sums may claim. More takes a tone curve
 * for noise. */
static const float MOST_NOISE = 0.02f;

Reading *gray_read(Context *ctx, Session *session, GrayCode code) {
    const size_t pixels = pixel_count(session->camera), pairs = gray_slide_count(code) / 2;
    SCOPED_MEMORY PairSums *sums = allocate(ctx, pixels, sizeof(PairSums));
    SCOPED_MEMORY Half *contrasts = allocate(ctx, pairs * pixels, sizeof(Half));
    SCOPED_MEMORY Reading *readings = allocate(ctx, pixels, sizeof(Reading));
    if (!sums || !contrasts || !readings)
        return NULL;
    for (size_t pair = 0; pair < pairs; pair++) {
        if (!session_shoot(ctx, session))
            return NULL;
        for (size_t j = 0; j < pixels; j++)
            sums[j].first = brightness_at(session->photo, j) / session->white;
        if (!session_shoot(ctx, session))
            return NULL;
        note_pair(session, pair, sums, contrasts + pair * pixels);
    }
    for (size_t j = 0; j < pixels; j++) {
        /* A camera that is not quite linear makes the sums differ too, but only where it is lit. */
        const float flood = brightness_at(session->flood, j) / session->white;
        const float noise = min_f(sqrtf(sums[j].squares / max_f((float)pairs - 1, 1)),
                                  MOST_NOISE + MOST_NOISE * flood);
        readings[j] = read_pixel(code, contrasts + j, pixels,
                                 max_f(SURE_DEVIATIONS * noise, SURE_SHARE * max_f(flood, 0.01f)));
    }
    return TAKE(readings);
}
