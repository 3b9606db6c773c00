#include "scene/lens.h"

static double pixels_along(FovAxis axis, double width, double height) {
    const double lengths[] = {[FOV_X] = width,
                              [FOV_Y] = height,
                              [FOV_DIAGONAL] = hypot(width, height),
                              [FOV_SMALLER] = fmin(width, height),
                              [FOV_LARGER] = fmax(width, height)};
    return lengths[axis];
}

bool lens_pinhole(Context *ctx, const Lens *lens, Size size, Pinhole *device) {
    if (size.width == 0 && size.height == 0)
        size = lens->size;
    if (!check_size(ctx, size))
        return false;
    const double extent = 2 * tan(radians(lens->fov) / 2);
    *device =
        (Pinhole){.position = transform_column(&lens->to_world, 3),
                  .axes = transform_axes(&lens->to_world),
                  .size = size,
                  .pitch = (float)(extent / pixels_along(lens->fov_axis, size.width, size.height)),
                  .centre = {(0.5f - lens->shift.x) * (float)size.width,
                             (0.5f - lens->shift.y) * (float)size.height},
                  .near = lens->near,
                  .far = lens->far};
    return true;
}
