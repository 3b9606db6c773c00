/* Lat-long panoramas. Direction (x, y, z) lies at u = atan2(x, -z) / 2 pi, v = acos(y) / pi.
 * Texels are cells of constant radiance, and negative ones count as 0. */
#pragma once

#include "base/math/pinhole.h"
#include "base/os/file.h"
#include "image/image.h"

static inline Vec3 latlong_direction(Vec2 uv) {
    const float phi = 2 * PI * uv.x, theta = PI * uv.y;
    return (Vec3){sinf(theta) * sinf(phi), cosf(theta), -sinf(theta) * cosf(phi)};
}

/* atan2f() to within 4e-7, from a least-squares fit. A loop over it becomes SIMD code. */
static inline float quick_atan2(float y, float x) {
    const float t = min_f(fabsf(x), fabsf(y)) / max_f(max_f(fabsf(x), fabsf(y)), 1e-37f), s = t * t;
    const float octant =
        t * (0.999999249f +
             s * (-0.333295378f +
                  s * (0.19943078f +
                       s * (-0.138920245f +
                            s * (0.096016118f + s * (-0.0553810654f +
                                                     s * (0.0215088002f + s * -0.0039601275f)))))));
    const float quadrant = fabsf(y) > fabsf(x) ? PI / 2 - octant : octant;
    return copysignf(x < 0 ? PI - quadrant : quadrant, y);
}

/* The direction may have any length. */
static inline Vec2 latlong_of(float x, float y, float z) {
    const float u = quick_atan2(x, -z) * (0.5f / PI);
    return (Vec2){u < 0 ? u + 1 : u, quick_atan2(sqrtf(x * x + z * z), y) * (1 / PI)};
}

static inline Vec2 latlong_position(Vec3 d) { return latlong_of(d[X], d[Y], d[Z]); }

/* The solid angle of one texel in `row`. */
static inline double texel_solid_angle(Size size, size_t row) {
    const double height = M_PI / size.height;
    return 2 * M_PI / size.width * 2 * sin(((double)row + 0.5) * height) * sin(height / 2);
}

static inline Rgb panorama_texel(const Image *panorama, size_t index) {
    return positive_part(load_padded(image_pixel(panorama, index)));
}

/* Of its middle. */
static inline Vec3 texel_direction(Size size, size_t index) {
    const size_t column = index % size.width, row = index / size.width;
    return latlong_direction((Vec2){((float)column + 0.5f) / (float)size.width,
                                    ((float)row + 0.5f) / (float)size.height});
}

/* The direction of each of this many columns on the horizon, for free(). */
Vec3 *horizon_directions(Context *ctx, size_t width);

static inline Rgb texel_irradiance(const Image *panorama, size_t index) {
    return panorama_texel(panorama, index) *
           (float)texel_solid_angle(panorama->size, index / panorama->size.width);
}

/* The integral over the sphere of r + g + b. */
double panorama_energy(const Image *panorama);

/* The index of the texel that holds a direction. */
size_t panorama_cell(Size size, Vec3 direction);

/* A position among the centres of four texels. Column 0 is before the seam. */
typedef struct {
    int column, row;
    float across, down;
} BilinearPosition;

static inline BilinearPosition bilinear_position(Size size, Vec2 uv) {
    const float width = (float)(int)size.width, height = (float)(int)size.height;
    const float x = clamp_f(uv.x, 0, 1) * width + 0.5f,
                y = clamp_f(uv.y * height - 0.5f, 0, height - 1);
    return (BilinearPosition){(int)x, (int)y, x - (float)(int)x, y - (float)(int)y};
}

typedef struct {
    Rgb top_left, top_right, bottom_left, bottom_right;
} TexelQuad;

static inline TexelQuad texels_around(const Image *panorama, size_t column, size_t row) {
    const size_t width = panorama->size.width, top = row * width;
    const size_t bottom = row + 1 < panorama->size.height ? top + width : top;
    const size_t left = (column > 0 ? column : width) - 1, right = column < width ? column : 0;
    return (TexelQuad){panorama_texel(panorama, top + left), panorama_texel(panorama, top + right),
                       panorama_texel(panorama, bottom + left),
                       panorama_texel(panorama, bottom + right)};
}

static inline Rgb bilerp_texels(const TexelQuad *t, float across, float down) {
    return lerp(lerp(t->top_left, t->top_right, across),
                lerp(t->bottom_left, t->bottom_right, across), down);
}

/* Radiance interpolated between texel centres, for a panorama that is looked at. */
Rgb panorama_smooth(const Image *panorama, Vec3 direction);

/* A copy that is turned about +Y, with the same energy. */
Image *panorama_turned(Context *ctx, const Image *panorama, double degrees);

/* One that only lights a subject is binned to at most 8k as it is read. */
typedef enum { IS_SEEN, ONLY_LIGHTS } PanoramaUse;

/* These warn if the image's shape is not a lat-long map's. */
Image *panorama_decode(Context *ctx, const char *name, Bytes bytes);
Image *panorama_read(Context *ctx, const char *path, PanoramaUse use);

/* The same for a file that is known to be lat-long, and so may have any shape. */
Image *latlong_read(Context *ctx, const char *path);

/* Fills in what the alpha of `picture` leaves open, as `camera` sees the turned panorama.
 * `result` is opaque, and may be the picture itself. They may be of any one size. */
bool backdrop_fill(Context *ctx, const Image *picture, const Pinhole *camera, const Image *panorama,
                   float rotate, Image *result);
