#include "image/colour/screen.h"

#include "base/math/lanes_math.h"

/* As linear_to_srgb(). */
INLINE Float srgb_curve(Float value) {
    const Float root = lanes_exp(lanes_log(at_least(value, 1e-3f)) * (1 / 2.4f));
    return where(value <= 0.0031308f, value * 12.92f, 1.055f * root - 0.055f);
}

void PER_ISA(quantise)(float *pixels, size_t count, bool by_srgb_curve, CodeLayout layout,
                       void *codes) {
    const Mask is_curved = by_srgb_curve ? (lane_numbers() & 3) != 3 : NO_LANES;
    const float top = layout.bits == 8 ? 255 : 65535;
    for (size_t k = 0; k < 4 * count; k += LANES) {
        const Float given = load_floats(pixels + k), value = at_most(only(given > 0, given), 1);
        store_floats(pixels + k, where(is_curved, srgb_curve(value), value) * top + 0.5f);
    }
    uint8_t *bytes = codes;
    uint16_t *words = codes;
    for (size_t k = 0; layout.bits == 8 && layout.channels == 4 && k < 4 * count; k++)
        bytes[k] = (uint8_t)(int32_t)pixels[k];
    for (size_t i = 0; layout.bits == 8 && layout.channels == 3 && i < count; i++)
        for (size_t c = 0; c < 3; c++)
            bytes[3 * i + c] = (uint8_t)(int32_t)pixels[4 * i + c];
    for (size_t i = 0; layout.bits == 16 && i < count; i++)
        for (size_t c = 0; c < layout.channels; c++)
            words[layout.channels * i + c] = (uint16_t)(int32_t)pixels[4 * i + c];
}
