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
    lens->fov = fov_of_extent(extent);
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
                  .far = lens->far,
                  .is_orthographic = lens->is_orthographic,
                  .aperture = lens->aperture,
                  .focus = lens->focus};
    return true;
}

bool lens_for_dual(Context *ctx, const Lens *lens, Size size, Pinhole *device) {
    return lens_pinhole(ctx, lens, size, device) &&
           (is_true_pinhole(device) ||
            fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                 "a dual needs a perspective camera, and this one is %s",
                 lens->is_orthographic ? "orthographic" : "a thin lens"));
}

Size size_of_aspect(double aspect) {
    enum { SIDE = 1024 };
    const uint32_t shorter = (uint32_t)fmax(round(SIDE * fmin(aspect, 1 / aspect)), 1);
    return aspect > 1 ? (Size){SIDE, shorter} : (Size){shorter, SIDE};
}
