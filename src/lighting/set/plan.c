/* A set's floor plan. */
#include "lighting/set/set.h"

#include "base/jobs/parallel.h"
#include "lighting/set/view.h"

typedef struct {
    const Set *set;
    double height;
    Image *picture;
} Plan;

/* The first ray finds the floor. The others find walls. */
static const Vec3 DIRECTIONS[PACKET_RAYS] = {
    {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
enum { DIRECTION_COUNT = 5 };

/* Alpha is left at 0 outside the set, and is -1 at a wall. */
static void draw_pixel(const View *view, float pixel_side, float *pixel) {
    ProxyHit hits[PACKET_RAYS] = {0};
    for (int k = 0; k < DIRECTION_COUNT; k++)
        hits[k].direction = DIRECTIONS[k];
    proxy_intersect(&view->set->proxy, view->position, hits, first_rays(DIRECTION_COUNT));
    for (int k = 1; k < DIRECTION_COUNT; k++)
        if (hits[k].distance < 1.5f * pixel_side)
            pixel[3] = -1;
    if (pixel[3] < 0 || is_sky(&hits[0]))
        return;
    const float solid_angles[PACKET_RAYS] = {square(pixel_side / hits[0].distance)};
    Rgb dim[PACKET_RAYS];
    view_dim_radiance(view, DIRECTIONS, solid_angles, first_rays(1), dim);
    store3(pixel, dim[0]);
    pixel[3] = 1;
}

static bool draw_row(Context *ctx, void *job, size_t y) {
    const Plan *plan = job;
    const Size size = plan->picture->size;
    const Vec3 low = plan->set->proxy.low, span = plan->set->proxy.high - low;
    const double *origin = plan->set->proxy.origin.at;
    const float pixel_side = max_f(span[X] / (float)size.width, span[Z] / (float)size.height);
    for (size_t x = 0; x < size.width; x++) {
        const lumat_position above = {
            {origin[X] + low[X] + span[X] * ((double)x + 0.5) / size.width, plan->height,
             origin[Z] + low[Z] + span[Z] * ((double)y + 0.5) / size.height}};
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
