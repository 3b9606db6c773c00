#include "image/colour/screen.h"

#include "base/math/lanes_math.h"

/* As linear_to_srgb(), to within 6e-7. Its power is a Chebyshev fit in the fourth root. */
INLINE Float srgb_curve(Float value) {
    static const float TERMS[] = {-0.0679922621f, 0.358946374f, -0.833786523f, 1.14651502f,
                                  -1.12084929f,   1.4502421f,   0.125506082f,  -0.0585816804f};
    const Float root = lanes_sqrt(lanes_sqrt(value));
    Float sum = splat(TERMS[0]);
#pragma GCC unroll 8
    for (size_t k = 1; k < COUNT_OF(TERMS); k++)
        sum = sum * root + TERMS[k];
    return where(value <= 0.0031308f, value * 12.92f, sum);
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
