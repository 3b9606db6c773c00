#include "acquire/codes/gray_code.h"

#include "base/math/half.h"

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

Reading *gray_read(Context *ctx, Session *session, GrayCode code) {
    const size_t pixels = pixel_count(session->camera);
    SCOPED_MEMORY float *lit = allocate(ctx, pixels, sizeof(float));
    SCOPED_MEMORY Reading *readings = allocate(ctx, pixels, sizeof(Reading));
    if (!lit || !readings)
        return NULL;
    const float gain = 1 / session->white;
    for (size_t pair = 0; pair < gray_slide_count(code) / 2; pair++) {
        if (!session_shoot(ctx, session))
            return NULL;
        for (size_t j = 0; j < pixels; j++)
            lit[j] = brightness_at(session->photo, j) / session->white;
        if (!session_shoot(ctx, session))
            return NULL;
        const Stripes stripes = stripes_of(code, pair);
        for (size_t j = 0; j < pixels; j++) {
            /* As a half, a contrast that is only rounding error is 0. */
            const Half contrast = float_to_half(lit[j] - brightness_at(session->photo, j) * gain);
            uint16_t *position = &readings[j].position[stripes.axis];
            const uint32_t higher = *position >> (stripes.bit + 1) & 1;
            *position |= (uint16_t)((higher ^ (half_to_float(contrast) > 0)) << stripes.bit);
        }
    }
    return TAKE(readings);
}
