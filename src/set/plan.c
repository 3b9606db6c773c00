#include "set/plan.h"

#include "base/parallel.h"

typedef struct {
    const Set *set;
    double height;
    Image *picture;
} Plan;

/* The first looks at the floor. The others feel for walls. */
static const Vec3 LOOKS[FAN_RAYS] = {{0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
enum { LOOK_COUNT = 5 };

/* Alpha is left at 0 outside the set, and is -1 at a wall. */
static void draw_pixel(const View *view, float pixel_side, float *pixel) {
    Spot spots[FAN_RAYS] = {0};
    for (int k = 0; k < LOOK_COUNT; k++)
        spots[k].direction = LOOKS[k];
    shell_land(&view->set->shell, view->position, spots, first_rays(LOOK_COUNT));
    for (int k = 1; k < LOOK_COUNT; k++)
        if (spots[k].distance < 1.5f * pixel_side)
            pixel[3] = -1;
    if (pixel[3] < 0 || is_sky(&spots[0]))
        return;
    const float solid_angles[FAN_RAYS] = {square(pixel_side / spots[0].distance)};
    Rgb glow[FAN_RAYS];
    view_glow(view, LOOKS, solid_angles, first_rays(1), glow);
    store3(pixel, glow[0]);
    pixel[3] = 1;
}

static bool draw_row(Context *ctx, void *job, size_t y) {
    const Plan *plan = job;
    const Size size = plan->picture->size;
    const Vec3 low = plan->set->shell.low, span = plan->set->shell.high - low;
    const float pixel_side = max_f(span[X] / (float)size.width, span[Z] / (float)size.height);
    for (size_t x = 0; x < size.width; x++) {
        const lumat_position above = {{low[X] + span[X] * ((double)x + 0.5) / size.width,
                                       plan->height,
                                       low[Z] + span[Z] * ((double)y + 0.5) / size.height}};
        View view;
        if (!view_new(ctx, plan->set, above, &view))
            return false;
        draw_pixel(&view, pixel_side, image_pixel(plan->picture, y * size.width + x));
    }
    return true;
}

/* Brings the floor's mean to a dark grey, and paints the walls. */
static void expose(Image *picture) {
    double sum = 0, floor_pixels = 0;
    for (size_t i = 0; i < pixel_count(picture->size); i++) {
        sum += luminance(image_rgb(picture, i));
        floor_pixels += image_alpha(picture, i) > 0;
    }
    const float gain = sum > 0 ? (float)(0.12 * floor_pixels / sum) : 1;
    for (size_t i = 0; i < pixel_count(picture->size); i++) {
        float *pixel = image_pixel(picture, i);
        store3(pixel, pixel[3] < 0 ? WHITE : gain * load3(pixel));
        pixel[3] = fabsf(pixel[3]);
    }
}

Image *set_plan(Context *ctx, const Set *set, double height, Size size) {
    SCOPED_IMAGE Image *picture = image_new(ctx, size, 4);
    if (!picture ||
        !parallel_for(ctx, NO_PROGRESS, size.height, draw_row, &(Plan){set, height, picture}))
        return NULL;
    expose(picture);
    return TAKE(picture);
}
