/* A camera's or projector's optics, before its resolution is fixed. */
#pragma once

#include "base/math/pinhole.h"
#include "scene/transform.h"

/* Stored scenes hold these values, so they never change. */
typedef enum { FOV_X = 0, FOV_Y = 1, FOV_DIAGONAL = 2, FOV_SMALLER = 3, FOV_LARGER = 4 } FovAxis;

typedef struct {
    Transform to_world;
    double fov; /* Degrees. */
    FovAxis fov_axis;
    Vec2 shift; /* Of the picture from the axis, in widths and heights. */
    float near, far;
    Size size;   /* The scene's own resolution. */
    Vec2 window; /* The middle of a crop window on the plane z = 1, rightward and downward. */
    bool is_orthographic;  /* It sees the same part of the plane z = 1, along parallel rays. */
    float aperture, focus; /* As a Pinhole has them. */
} Lens;

/* In degrees, the field of view that takes in this length of the plane z = 1. */
static inline double fov_of_extent(double extent) { return 2 * atan(extent / 2) * 180 / M_PI; }

/* Of a picture whose longer side is 1024. `aspect` is its width over its height. */
Size size_of_aspect(double aspect);

/* Narrows the lens to a window of its pixels, which is then its whole picture. */
void lens_crop(Lens *lens, uint32_t x, uint32_t y, Size size);

/* The device at `size`, or at the scene's own resolution if `size` is 0. */
bool lens_pinhole(Context *ctx, const Lens *lens, Size size, Pinhole *device);

/* The same for a camera that trades places with a projector, and so must be a pinhole. */
bool lens_for_dual(Context *ctx, const Lens *lens, Size size, Pinhole *device);
