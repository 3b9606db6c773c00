#include "scene/lens.h"

static double pixels_along(FovAxis axis, double width, double height) {
    const double lengths[] = {[FOV_X] = width,
                              [FOV_Y] = height,
                              [FOV_DIAGONAL] = hypot(width, height),
                              [FOV_SMALLER] = fmin(width, height),
                              [FOV_LARGER] = fmax(width, height)};
    return lengths[axis];
}

/* The side of a pixel on the plane z = 1. */
static double pitch_at(const Lens *lens, Size size) {
    return 2 * tan(radians(lens->fov) / 2) / pixels_along(lens->fov_axis, size.width, size.height);
}

void lens_crop(Lens *lens, uint32_t x, uint32_t y, Size size) {
    const double pitch = pitch_at(lens, lens->size);
    const double right = x + size.width / 2.0 - (0.5 - lens->shift.x) * lens->size.width,
                 down = y + size.height / 2.0 - (0.5 - lens->shift.y) * lens->size.height;
    const double extent = pitch * pixels_along(lens->fov_axis, size.width, size.height);
    lens->window = (Vec2){(float)(right * pitch), (float)(down * pitch)};
    lens->shift = (Vec2){0, 0};
    lens->fov = 2 * atan(extent / 2) * 180 / M_PI;
    lens->size = size;
}

bool lens_pinhole(Context *ctx, const Lens *lens, Size size, Pinhole *device) {
    if (size.width == 0 && size.height == 0)
        size = lens->size;
    if (!check_size(ctx, size))
        return false;
    const float pitch = (float)pitch_at(lens, size);
    *device =
        (Pinhole){.position = transform_column(&lens->to_world, 3),
                  .axes = transform_axes(&lens->to_world),
                  .size = size,
                  .pitch = pitch,
                  .centre = {(0.5f - lens->shift.x) * (float)size.width - lens->window.x / pitch,
                             (0.5f - lens->shift.y) * (float)size.height - lens->window.y / pitch},
                  .near = lens->near,
                  .far = lens->far};
    return true;
}
