#include "image/display.h"

#include "base/hot_loop.h"
#include "base/parallel.h"
#include "image/srgb.h"

/* The curve is steepest at black, where one step of the table is 0.8 of a code. */
enum { STEPS = 4095, PIXELS_AT_ONCE = 1024 };

typedef struct {
    const Image *image;
    float gain;
    uint8_t *rgba;
    uint8_t codes[STEPS + 1];
} Display;

HOT_LOOP static bool show_pixels(Context *ctx, void *job, size_t run) {
    (void)ctx;
    const Display *display = job;
    const size_t first = run * PIXELS_AT_ONCE, channels = display->image->channels;
    const size_t count = min_size(PIXELS_AT_ONCE, pixel_count(display->image->size) - first);
    const float *values = image_pixel(display->image, first), gain = display->gain * STEPS;
    int32_t steps[4 * PIXELS_AT_ONCE];
    for (size_t k = 0; k < count * channels; k++)
        steps[k] = (int32_t)clamp_f(values[k] * gain + 0.5f, 0, STEPS);

    uint8_t *rgba = display->rgba + 4 * first;
    for (size_t i = 0; i < count; i++) {
        const int32_t *step = steps + i * channels;
        const uint32_t red = display->codes[step[0]], green = display->codes[step[1]],
                       blue = display->codes[step[2]];
        const uint32_t little_endian = red | green << 8 | blue << 16 | 255u << 24;
        memcpy(rgba + 4 * i, &little_endian, 4);
    }
    return true;
}

bool image_display(Context *ctx, const Image *image, float exposure, uint8_t *rgba) {
    if (!isfinite(exposure))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the exposure is not a finite number");
    Display display = {image, exp2f(exposure), rgba};
    for (int step = 0; step <= STEPS; step++)
        display.codes[step] = linear_to_srgb_byte((float)step / STEPS);
    return parallel_for(ctx, NO_PROGRESS, divide_up(pixel_count(image->size), PIXELS_AT_ONCE),
                        show_pixels, &display);
}
