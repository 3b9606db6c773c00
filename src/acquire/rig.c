#include "acquire/rig.h"

Image *slide_image(Context *ctx, const uint8_t *slide, Size size) {
    Image *image = image_new(ctx, size, 3);
    for (size_t i = 0; image && i < pixel_count(size); i++)
        store3(image_pixel(image, i), splat3(slide[i]));
    return image;
}
