/* A cross-bilateral filter for bounced and subsurface light. Its weights come from the G-buffer
 * alone, so it is one linear map for every light, and filtered light still adds up.
 *
 * It averages light per unit of albedo, which keeps texture. */
#pragma once

#include "base/math/pinhole.h"

/* Direct light reaches the first vertex that can be connected to a source, which may lie behind
 * mirrors and glass. Subsurface light reaches the end of a walk that starts there. */
typedef enum { LAYER_DIRECT, LAYER_SUBSURFACE, LAYER_BOUNCED, LAYER_COUNT } Layer;

/* Sums over one pixel's paths, until guide_finish() makes them means. */
typedef struct {
    Vec3 position;      /* The fourth lane counts the hits, and then is a pixel's width there. */
    Vec3 normal;        /* The fourth lane is the share of light that bounces in a narrow lobe. */
    Rgb albedo;         /* Times the throughput. */
    Rgb entering;       /* What walks would bring back from a thick, flat body. */
    Rgb leaving;        /* What they did bring back. */
    Rgb returned;       /* As denoise_returned() gave it, or black if it has not been found. */
    Rgb mean_free_path; /* The longest under the pixel. */
} Guide;

void guide_finish(Guide *guide, Vec3 eye, PixelCone cone, uint32_t paths);

enum { DENOISE_RADIUS = 7, MOST_TAPS = (2 * DENOISE_RADIUS + 1) * (2 * DENOISE_RADIUS + 1) };

/* A weight falls by e where normals differ by a radian over the root of this. */
#define TURNING 8.0f

/* Of subsurface light's Gaussians, in pixels. The fourth is the widest. It has FALLBACK_WEIGHT, for
 * a channel that no near walk has. */
Vec3 subsurface_widths(const Guide *own, uint32_t paths);
#define FALLBACK_WEIGHT 1e-5f

/* Part of a picture, which must reach DENOISE_RADIUS past the pixels to be filtered, or to the
 * picture's edge. */
typedef struct {
    const Guide *guides;
    Size size;
    uint32_t paths; /* In each pixel. More of them narrow the filter. */
} GuideImage;

/* A filtered pixel is the sum of weights[k] times pixel number pixels[k]. */
typedef struct {
    size_t count;
    uint32_t pixels[MOST_TAPS];
    Rgb weights[MOST_TAPS];
} Taps;

/* The weight of a pixel in another's window, from their numbers and their distance squared. Its
 * fourth lane is above 0 unless the pixel is to be left out. */
typedef Vec3 TapWeight(const void *guides, size_t own, size_t other, int distance2);

/* The neighbours within `radius` along each axis that have any weight. */
static inline void find_taps(Size size, int x, int y, int radius, TapWeight *weight_of,
                             const void *guides, Taps *taps) {
    const int width = (int)size.width, right = clamp_i(x + radius, 0, width - 1),
              bottom = clamp_i(y + radius, 0, (int)size.height - 1);
    taps->count = 0;
    for (int row = clamp_i(y - radius, 0, y); row <= bottom; row++)
        for (int column = clamp_i(x - radius, 0, x); column <= right; column++) {
            const uint32_t pixel = (uint32_t)(row * width + column);
            const Vec3 weight = weight_of(guides, (size_t)y * size.width + (size_t)x, pixel,
                                          (column - x) * (column - x) + (row - y) * (row - y));
            if (weight[3] > 0)
                taps->pixels[taps->count] = pixel, taps->weights[taps->count++] = weight;
        }
}

/* The weighted sum of values that are `stride` bytes apart. */
static inline Rgb sum_taps(const Taps *taps, const Rgb *values, size_t stride) {
    Rgb sum = BLACK;
    for (size_t k = 0; k < taps->count; k++)
        sum += taps->weights[k] * *(const Rgb *)((const char *)values + taps->pixels[k] * stride);
    return sum;
}

/* How much light a pixel's walks bring back, as a share of what a thick, flat body would. It needs
 * many paths, and is the same under every light. */
Rgb denoise_returned(const GuideImage *image, uint32_t x, uint32_t y);

/* For LAYER_SUBSURFACE or LAYER_BOUNCED. */
void denoise_taps(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, Taps *taps);

/* One filtered pixel of one picture. */
Rgb denoise_pixel(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, const Rgb *light);
