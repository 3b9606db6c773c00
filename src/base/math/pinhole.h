/* The projection that cameras and projectors share. Local +Z is forward, +Y up and +X left.
 * Film positions are in pixels, from the top left corner. */
#pragma once

#include "base/context.h"
#include "base/math/vector.h"

typedef struct {
    Vec3 position;
    Frame axes;
    Size size;
    float pitch; /* The side of one pixel on the plane z = 1. 0 if the optics are unknown. */
    Vec2 centre; /* Where the axis meets the film. */
    float near, far;

    /* A camera alone may depart from a pinhole. Only its own paths can then reach it. */
    bool is_orthographic;  /* Its rays are parallel, and cross the plane z = 1 where a pinhole's do.
                            */
    float aperture, focus; /* A thin lens's radius, and the depth that is sharp. */
} Pinhole;

static inline bool is_true_pinhole(const Pinhole *device) {
    return !device->is_orthographic && device->aperture == 0;
}

/* A pixel's width at a distance d is width + angle * d. */
typedef struct {
    float width, angle;
} PixelCone;

static inline PixelCone pixel_cone(const Pinhole *device) {
    return device->is_orthographic ? (PixelCone){device->pitch, 0} : (PixelCone){0, device->pitch};
}

static inline float pixel_area(const Pinhole *device) { return square(device->pitch); }

/* The unit direction through a film position. */
static inline Vec3 pinhole_direction(const Pinhole *device, Vec2 film) {
    const Vec3 on_plane = {(device->centre.x - film.x) * device->pitch,
                           (device->centre.y - film.y) * device->pitch, 1};
    return normalize(to_world(&device->axes, on_plane));
}

/* The film position of a point in local coordinates. False if the point is clipped or off film. */
static inline bool pinhole_project(const Pinhole *device, Vec3 local, Vec2 *film) {
    if (!(local[Z] > device->near && local[Z] < device->far))
        return false;
    const float pixels_per_unit = 1 / (local[Z] * device->pitch);
    *film = (Vec2){device->centre.x - local[X] * pixels_per_unit,
                   device->centre.y - local[Y] * pixels_per_unit};
    return film->x >= 0 && film->x < (float)device->size.width && film->y >= 0 &&
           film->y < (float)device->size.height;
}

static inline uint32_t pixel_index(Size size, Vec2 film) {
    return (uint32_t)film.y * size.width + (uint32_t)film.x;
}

/* The camera whose pixels are the whole bins in a crop of this one's. */
static inline Pinhole pinhole_binned(Pinhole camera, lumat_rect crop, uint32_t bin) {
    camera.size = (Size){crop.width / bin, crop.height / bin};
    camera.pitch *= (float)bin;
    camera.centre = (Vec2){(camera.centre.x - (float)crop.x) / (float)bin,
                           (camera.centre.y - (float)crop.y) / (float)bin};
    return camera;
}
