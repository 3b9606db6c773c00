#include "integrator/denoise.h"

#include <stdlib.h>
static float knob(const char *n, float d) {
    const char *s = getenv(n);
    return s ? (float)atof(s) : d;
}
static float WIDTH, NARROW, LEAST_WIDTH, TURN, TURN_SS, WIDE, SHRINK;
__attribute__((constructor)) static void knobs(void) {
    WIDTH = knob("K_WIDTH", 3.5f), NARROW = knob("K_NARROW", 0.5f),
    LEAST_WIDTH = knob("K_LEAST", 0.5f);
    TURN = knob("K_TURN", 8), TURN_SS = knob("K_TURN_SS", 8), WIDE = knob("K_WIDE", 8),
    SHRINK = knob("K_SHRINK", 0);
}

void guide_finish(Guide *guide, Vec3 eye, float pitch, uint32_t paths) {
    const float hits = guide->position[3], narrow = guide->normal[3];
    if (hits == 0)
        return;
    guide->position /= hits, guide->normal /= hits;
    guide->position[3] = length(guide->position - eye) * pitch;
    guide->normal[3] = min_f(narrow / max_f(sum3(guide->albedo), 1e-20f), 1);
    guide->albedo /= (float)paths, guide->entering /= (float)paths, guide->leaving /= (float)paths;
}

/* Close to exp(-x), and 0 from 8 on. */
static Vec3 falloff(Vec3 x) {
    Vec3 y = positive_part(1 - x / 8);
    y *= y, y *= y;
    return y * y;
}

/* Near 0 on one smooth surface, and well above 1 across a corner or a step. */
static float difference(const Guide *own, const Guide *other, float turning) {
    const Vec3 turn = own->normal - other->normal;
    const float step = dot(own->position - other->position, own->normal) / (2 * own->position[3]);
    return turning * dot(turn, turn) + step * step;
}

/* The best width of a kernel falls slowly with the number of samples. */
static float narrowing(const GuideImage *image) { return powf(16 / (float)image->paths, 0.2f); }

/* The neighbours that see a surface, with Gaussian weights of these widths in the four lanes. */
static void find_neighbours(const GuideImage *image, int x, int y, Vec3 widths, float turning,
                            Taps *taps) {
    const int width = (int)image->size.width, height = (int)image->size.height;
    const int right = clamp_i(x + DENOISE_RADIUS, 0, width - 1),
              bottom = clamp_i(y + DENOISE_RADIUS, 0, height - 1);
    const Guide *own = &image->guides[(size_t)y * (size_t)width + (size_t)x];
    const Vec3 per_distance2 = 0.5f / (widths * widths);
    taps->count = 0;
    for (int row = clamp_i(y - DENOISE_RADIUS, 0, y); row <= bottom; row++)
        for (int column = clamp_i(x - DENOISE_RADIUS, 0, x); column <= right; column++) {
            const uint32_t pixel = (uint32_t)(row * width + column);
            const Guide *other = &image->guides[pixel];
            const int distance2 = (column - x) * (column - x) + (row - y) * (row - y);
            if (!(other->position[3] > 0) || distance2 > DENOISE_RADIUS * (DENOISE_RADIUS + 1))
                continue;
            const Vec3 weight =
                falloff((float)distance2 * per_distance2 + difference(own, other, turning));
            taps->pixels[taps->count] = pixel, taps->weights[taps->count] = weight;
            taps->count += weight[3] > 0;
        }
}

/* Scales the taps, and drops those that are then zero. */
static void scale_taps(Taps *taps, Rgb scale) {
    size_t kept = 0;
    for (size_t k = 0; k < taps->count; k++) {
        taps->pixels[kept] = taps->pixels[k];
        taps->weights[kept] = taps->weights[k] * scale;
        kept += !is_black(taps->weights[kept]);
    }
    taps->count = kept;
}

/* What a narrow lobe reflects is sharp, and has little noise. */
static void bounced_taps(const GuideImage *image, int x, int y, const Guide *own, Taps *taps) {
    const float width = WIDTH * narrowing(image) * (1 - own->normal[3]);
    find_neighbours(image, x, y, splat3(max_f(width, LEAST_WIDTH)), TURN, taps);
    Rgb albedo = BLACK;
    for (size_t k = 0; k < taps->count; k++)
        albedo += taps->weights[k] * image->guides[taps->pixels[k]].albedo;
    scale_taps(taps, safe_divide(own->albedo, albedo));
}

/* Most of a walk's noise is in how much light it brings back, and not in where it ends. So the
 * light per unit of that is averaged over less than a mean free path, which keeps shadows as the
 * material makes them. How much comes back is smooth, and is averaged widely. */
static void subsurface_taps(const GuideImage *image, int x, int y, const Guide *own, Taps *taps) {
    Vec3 widths = max3(own->mean_free_path * (NARROW * narrowing(image) / own->position[3]),
                       splat3(LEAST_WIDTH * narrowing(image)));
    widths = min3(widths, splat3(WIDE));
    widths[3] = WIDE;
    find_neighbours(image, x, y, widths, TURN_SS, taps);
    Rgb entering = BLACK, leaving = BLACK, near = BLACK;
    for (size_t k = 0; k < taps->count; k++) {
        const Guide *other = &image->guides[taps->pixels[k]];
        const float wide = taps->weights[k][3];
        entering += wide * other->entering, leaving += wide * other->leaving;
        taps->weights[k] += 1e-5f * wide; /* For a channel that no near walk has. */
        near += taps->weights[k] * other->leaving;
    }
    scale_taps(taps, safe_divide(own->entering * safe_divide(leaving, entering), near));
}

void denoise_taps(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, Taps *taps) {
    const Guide *own = &image->guides[(size_t)y * image->size.width + x];
    taps->count = 0;
    if (layer == LAYER_BOUNCED && own->position[3] > 0)
        bounced_taps(image, (int)x, (int)y, own, taps);
    else if (own->position[3] > 0 && !is_black(own->entering))
        subsurface_taps(image, (int)x, (int)y, own, taps);
}

Rgb denoise_pixel(const GuideImage *image, Layer layer, uint32_t x, uint32_t y, const Rgb *light) {
    Taps taps;
    denoise_taps(image, layer, x, y, &taps);
    Rgb sum = BLACK;
    for (size_t k = 0; k < taps.count; k++)
        sum += taps.weights[k] * light[taps.pixels[k]];
    return sum;
}
