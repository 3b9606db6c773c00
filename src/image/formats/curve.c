#include "image/formats/icc.h"

bool image_apply_curve(Context *ctx, Image *image, int bits, CurveFunction *function,
                       const void *curve) {
    const size_t pixels = pixel_count(image->size), codes = (size_t)1 << bits;
    const float top = (float)(codes - 1);
    const bool by_table = bits > 0 && pixels > codes;
    SCOPED_MEMORY float *table = by_table ? allocate(ctx, codes, sizeof(float[3])) : NULL;
    if (by_table && !table)
        return false;
    for (size_t code = 0; by_table && code < codes; code++)
        for (size_t c = 0; c < 3; c++)
            table[3 * code + c] = function(curve, c, (float)code / top);
    for (size_t i = 0; i < pixels; i++) {
        float *pixel = image_pixel(image, i);
        for (size_t c = 0; c < 3; c++)
            pixel[c] = by_table ? table[3 * (size_t)lrintf(pixel[c] * top) + c]
                                : function(curve, c, pixel[c]);
    }
    return true;
}
