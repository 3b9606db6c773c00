/* A slide has one byte for each projector pixel, which names a colour. Most use only the first two.
 */
#pragma once

#include "image/srgb.h"
#include "transport/response.h"

enum {
    UNLIT,
    LIT,
    FIRST_GREY, /* The levels of a response between black and white. */
    FIRST_PRIMARY = FIRST_GREY + RESPONSE_LEVELS - 2,
    PALETTE_SIZE = FIRST_PRIMARY + 3
};

/* In linear light. */
static inline Rgb palette_colour(uint8_t index) {
    if (index < FIRST_GREY)
        return splat3(index);
    if (index < FIRST_PRIMARY)
        return splat3(srgb_to_linear((float)(index - FIRST_GREY + 1) / (RESPONSE_LEVELS - 1)));
    Rgb primary = BLACK;
    primary[index - FIRST_PRIMARY] = 1;
    return primary;
}

static inline Image *slide_image(Context *ctx, const uint8_t *slide, Size size) {
    Image *image = image_new(ctx, size, 3);
    for (size_t i = 0; image && i < pixel_count(size); i++)
        store3(image_pixel(image, i), palette_colour(slide[i]));
    if (image)
        image->is_data = true;
    return image;
}
