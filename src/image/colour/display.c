/* Pictures for a screen, quickly enough for every frame. */

#include "base/jobs/parallel.h"
#include "base/math/isa.h"
#include "image/colour/screen.h"

/* The curve is steepest at black, where one step of the table is 0.8 of a code. */
enum { STEPS = 4095, PIXELS_AT_ONCE = 1024 };

/* The first step for which linear_to_srgb(step / STEPS) rounds to each code. */
static const uint16_t FIRST_STEP[256] = {
    0,    1,    2,    4,    5,    6,    7,    9,    10,   11,   12,   14,   15,   16,   18,   19,
    21,   23,   24,   26,   28,   30,   32,   34,   37,   39,   42,   44,   47,   49,   52,   55,
    58,   61,   64,   68,   71,   74,   78,   82,   85,   89,   93,   97,   102,  106,  110,  115,
    119,  124,  129,  134,  139,  144,  149,  154,  160,  165,  171,  177,  183,  189,  195,  201,
    207,  214,  220,  227,  234,  241,  248,  255,  262,  270,  277,  285,  293,  300,  308,  317,
    325,  333,  342,  350,  359,  368,  377,  386,  395,  405,  414,  424,  434,  444,  454,  464,
    474,  485,  495,  506,  517,  528,  539,  550,  562,  573,  585,  597,  609,  621,  633,  645,
    658,  670,  683,  696,  709,  722,  736,  749,  763,  777,  790,  805,  819,  833,  848,  862,
    877,  892,  907,  922,  938,  953,  969,  985,  1001, 1017, 1033, 1049, 1066, 1083, 1100, 1117,
    1134, 1151, 1169, 1186, 1204, 1222, 1240, 1259, 1277, 1296, 1314, 1333, 1352, 1372, 1391, 1410,
    1430, 1450, 1470, 1490, 1510, 1531, 1552, 1572, 1593, 1615, 1636, 1657, 1679, 1701, 1723, 1745,
    1767, 1790, 1812, 1835, 1858, 1881, 1904, 1928, 1951, 1975, 1999, 2023, 2048, 2072, 2097, 2122,
    2146, 2172, 2197, 2222, 2248, 2274, 2300, 2326, 2352, 2379, 2406, 2433, 2460, 2487, 2514, 2542,
    2570, 2597, 2626, 2654, 2682, 2711, 2740, 2769, 2798, 2827, 2857, 2886, 2916, 2946, 2977, 3007,
    3038, 3068, 3099, 3130, 3162, 3193, 3225, 3257, 3289, 3321, 3354, 3386, 3419, 3452, 3485, 3518,
    3552, 3586, 3620, 3654, 3688, 3722, 3757, 3792, 3827, 3862, 3897, 3933, 3969, 4005, 4041, 4077};

typedef struct {
    const Image *image;
    float gain;
    uint8_t *rgba;
    uint8_t codes[STEPS + 1];
} Display;

HOT_LOOP(bool, show_pixels, (Context * ctx, void *job, size_t run), ctx, job, run) {
    (void)ctx;
    const Display *display = job;
    const size_t first = run * PIXELS_AT_ONCE, channels = display->image->channels;
    const size_t count = min_size(PIXELS_AT_ONCE, pixel_count(display->image->size) - first);
    const float *values = image_pixel(display->image, first), gain = display->gain * STEPS;
    int32_t steps[4 * PIXELS_AT_ONCE] = {0};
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
    if (!check_exposure(ctx, exposure))
        return false;
    if (!has_plain_view(ctx, image))
        return screen_codes(ctx, image, exposure, (CodeLayout){4, 8, .is_opaque = true}, rgba);
    Display display = {image, exp2f(exposure), rgba};
    for (size_t code = 0; code < 256; code++) {
        const size_t end = code < 255 ? FIRST_STEP[code + 1] : STEPS + 1;
        memset(display.codes + FIRST_STEP[code], (int)code, end - FIRST_STEP[code]);
    }
    return parallel_for(ctx, NO_PROGRESS, divide_up(pixel_count(image->size), PIXELS_AT_ONCE),
                        show_pixels, &display);
}
